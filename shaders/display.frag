// Tone maps the film, lays it on a checker where it is transparent, and outlines the selection.
uniform sampler2D colors;       // linear, with premultiplied alpha
uniform isampler2D identities;  // the collider is in green
uniform sampler2D selection;    // a texel for each collider, row after row
uniform vec2 film_size;         // the textures may be larger
uniform int tonemap;
uniform float exposure;      // as a factor
uniform vec2 outline_width;  // as a share of the viewport; zero without a selection
uniform float checker_size;
uniform vec4 backdrop;  // in sRGB; with an alpha of 1 it takes the place of the checker

in vec2 place;
out vec4 result;

bool is_selected(vec2 at) {
    int collider = texelFetch(identities, ivec2(clamp(at * film_size, vec2(0.0), film_size - 0.5)), 0).g;
    ivec2 size = textureSize(selection, 0);
    if (collider < 0 || collider >= size.x * size.y) return false;
    return texelFetch(selection, ivec2(collider % size.x, collider / size.x), 0).r > 0.0;
}

void main() {
    vec4 color = texelFetch(colors, ivec2(min(place * film_size, film_size - 0.5)), 0);
    vec3 shown = tone_map(tonemap, color.a > 0.0 ? color.rgb / color.a * exposure : vec3(0.0));
    ivec2 square = ivec2(gl_FragCoord.xy / checker_size);
    vec3 checker = vec3(((square.x + square.y) & 1) == 0 ? 0.2 : 0.27);
    shown = mix(mix(checker, backdrop.rgb, backdrop.a), shown, color.a);

    if (outline_width.x > 0.0 && !is_selected(place)) {
        float near = 0.0;
        for (int i = 0; i < 8; ++i) {
            float angle = float(i) * 0.78539816;
            near += is_selected(place + vec2(cos(angle), sin(angle)) * outline_width) ? 0.6 : 0.0;
        }
        shown = mix(shown, vec3(1.0, 0.62, 0.16), min(near, 1.0));
    }
    result = vec4(shown, 1.0);
}
