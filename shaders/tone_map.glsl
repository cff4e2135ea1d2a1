// The tone maps of src/film/tone_map.cpp, which names their sources. A test holds the two to the same picture.
// Matrices are written row by row, so they multiply from the right.

vec3 neutral(vec3 color) {
    const float fresnel = 0.04;
    const float knee = 0.8 - fresnel;
    float least = min(color.r, min(color.g, color.b));
    color -= least < 2.0 * fresnel ? least - least * least / (4.0 * fresnel) : fresnel;
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= knee) return color;
    float compressed = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3(compressed), color * (compressed / peak), 1.0 / (0.15 * (peak - compressed) + 1.0));
}

vec3 agx(vec3 color) {
    const mat3 inset = mat3(0.842479, 0.078434, 0.079224, 0.042328, 0.878469, 0.079166, 0.042376, 0.078434, 0.879143);
    const mat3 outset = mat3(1.196879, -0.098021, -0.099030, -0.052897, 1.151903, -0.098961,
                             -0.052972, -0.098043, 1.151074);
    vec3 x = clamp((log2(max(color * inset, 1e-10)) + 12.47393) / (4.026069 + 12.47393), 0.0, 1.0);
    vec3 curve = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(curve * outset, 1e-10), vec3(2.2));
}

vec3 aces(vec3 color) {
    const mat3 into = mat3(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    const mat3 back = mat3(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
    vec3 v = color * into;
    return (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081) * back;
}

// `kind` is a ToneMap. Gives sRGB.
vec3 tone_map(int kind, vec3 radiance) {
    vec3 color = clamp(radiance, 0.0, 1e12);
    if (kind == 0) color = neutral(color);
    if (kind == 1) color = agx(color);
    if (kind == 2) color = aces(color);
    color = clamp(color, 0.0, 1.0);
    return mix(12.92 * color, 1.055 * pow(max(color, 1e-10), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
}
