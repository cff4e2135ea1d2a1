#!/usr/bin/env bash
# Renders the strips of the docs into docs/images. Needs ImageMagick.
#
# usage: tools/make_strips.sh [NAME...]
# BLITRAY is the program and SPP the samples. Tiles are kept in TILES, and those that are there are not rendered again.
set -euo pipefail
set -f  # values such as [1,0,0] are no file patterns
cd "$(dirname "$0")/.."

blitray=${BLITRAY:-build/blitray}
tiles=${TILES:-build/tiles}
wanted=" $* "
mkdir -p "$tiles" docs/images

# strip NAME "SETTINGS" KEY VALUE...: a tile for each value of the key. A key without a section is the ball's.
strip() {
    local name=$1 common=$2 key=$3 value setting tile flags number=0 montage=()
    shift 3
    [[ $wanted == "  " || $wanted == *" $name "* ]] || return 0
    for value; do
        flags=()
        for setting in $common "$key=$value"; do
            [[ ${setting%%=*} =~ ^(render|camera|environment|fog|texture|material|collider|light)\. ]] ||
                setting=material.ball.$setting
            flags+=(--set "$setting")
        done
        tile=$tiles/$name-$((number++)).png
        [[ -f $tile ]] || "$blitray" render "$scene" --size 168x168 --spp "${SPP:-2048}" "${flags[@]}" -o "$tile" &
        montage+=(-label "${key##*.} $value" "$tile")
    done
    wait
    montage -font DejaVu-Sans -pointsize 10 "${montage[@]}" -tile x1 -geometry +2+2 \
        -background white -quality 88 "docs/images/$name.jpg"
}

scene=scenes/swatch.toml
metal="metallic=1 color=0.9"
glass="transmission=1 color=1 roughness=0"
knot="collider.ball.visible=false collider.knot.visible=true"
strip color "" color '#d02010' '#e0b020' '#2050a0' planet grid
strip roughness "$metal" roughness 0 0.2 0.4 0.7 1
strip metallic "" metallic 0 0.25 0.5 0.75 1
strip specular "roughness=0.15 color=0.03" specular 0 0.25 0.5 0.75 1
strip specular_color "roughness=0.15 color=0.03" specular_color 1 '[1,0.3,0.1]' '[0.1,1,0.3]' '[0.1,0.3,1]' 3
strip conductor "roughness=0.2" conductor gold copper silver aluminium iron
strip anisotropy "$metal roughness=0.2" anisotropy 0 0.25 0.5 0.75 1
strip anisotropy_rotation "$metal roughness=0.2 anisotropy=0.7" anisotropy_rotation 0 30 60 90 135
strip transmission "color=[0.8,0.95,0.9] roughness=0" transmission 0 0.25 0.5 0.75 1
strip ior "$glass" ior 1.05 1.33 1.5 1.9 2.42
strip frosted "$glass" roughness 0 0.1 0.2 0.4 0.8
strip thin "$glass thin=true" roughness 0 0.1 0.2 0.4 0.8
strip dispersion "$glass $knot ior=1.8" dispersion 0 0.5 1 3 8
strip attenuation "$glass $knot attenuation_color=[0.9,0.5,0.1]" attenuation_distance 3 1 0.3 0.1 0.03
strip priority "$glass ior=1.33 priority=1 collider.core.visible=true material.core.priority=2" \
    material.core.ior 1 1.2 1.33 1.5 2
cube="collider.ball.visible=false collider.core.visible=true collider.core.size=0.65 collider.core.material=ball"
cube+=" collider.core.subdivision=catmull_clark"
rock="displacement=cells collider.ball.radius=0.35"
strip subdivide "$cube" collider.core.subdivide 0 1 2 4
strip crease_sharpness "$cube collider.core.subdivide=5 collider.core.crease_angle=45" \
    collider.core.crease_sharpness 0 1 2 3 10
strip edge_pixels "$rock displacement.factor=0.25" collider.ball.edge_pixels 20 8 4 1
strip displacement "$rock collider.ball.subdivide=4" displacement.factor 0.01 0.05 0.15 0.25
strip displacement_midlevel "$rock collider.ball.subdivide=4 displacement.factor=0.2" displacement_midlevel 0 0.3 0.6 1
strip scattering "boundary=true" scattering 0.5 2 8 30 '[2,6,18]'
strip absorption "boundary=true scattering=8" absorption 0 1 4 '[0.2,2,6]' '[6,1,0.2]'
strip scattering_anisotropy "boundary=true scattering=8" scattering_anisotropy -0.8 -0.4 0 0.5 0.9
cloud="boundary=true scattering=30 density=cloud"
strip density "$cloud" density.factor 0.1 0.3 1 4 '[0.2,0.6,2]'
strip volume_color "$cloud" volume_color 1 0.7 0.2 '[1,0.6,0.3]' cells
strip volume_emission "$cloud volume_color=0.3 volume_emission=cloud" volume_emission.factor 0 3 20 '[30,8,1]' '[1,10,30]'
strip volume_temperature "$cloud volume_color=0.3 volume_temperature=cloud volume_blackbody=20" \
    volume_temperature.factor 1000 1500 2000 2500 3200
strip volume_blackbody "$cloud volume_color=0.3 volume_temperature=cloud volume_temperature.factor=1800" \
    volume_blackbody 10 40 160 640 '[10,200,4000]'
fur="collider.ball.visible=false collider.tuft.visible=true hair=true"
strip hair "$fur" color 0.9 '[0.8,0.5,0.2]' '[0.6,0.1,0.06]' '[0.1,0.3,0.7]' 0.02
strip eumelanin "$fur" eumelanin 0.05 0.3 0.7 1.3 8
strip pheomelanin "$fur" pheomelanin 0.1 0.4 1 2 4
strip hair_absorption "$fur" hair_absorption 0.02 0.2 '[0.1,0.5,1]' '[1,0.1,0.6]' 3
strip hair_roughness "$fur eumelanin=1.3" roughness 0.05 0.15 0.3 0.5 0.9
strip hair_radial_roughness "$fur eumelanin=0.3" hair_radial_roughness 0.1 0.3 0.5 0.7 1
strip hair_tilt "$fur eumelanin=1 roughness=0.15" hair_tilt -12 -4 0 4 12
strip hair_coat "$fur eumelanin=1.3 roughness=0.6" hair_coat 0 0.3 0.6 0.8 0.95
near="$fur hair=false camera.fov=6 camera.target=[0.3,0.75,0]"
strip curve_radius "$near" collider.tuft.curve_radius 0.0003 0.001 0.003 0.01
strip curve_basis "$near" collider.tuft.curve_basis points linear bezier bspline catmull_rom
strip curve_profile "$near collider.tuft.curve_radius=0.008" collider.tuft.curve_profile round flat ribbon tube
strip shutter "color=grid collider.ball.keyframes=[{frame=-2,rotate=[0,0,90]},{frame=2,rotate=[0,0,-90]}]" \
    render.shutter 0 0.1 0.5 1 4
strip subsurface "$knot color=[0.9,0.55,0.4] subsurface_radius=[0.08,0.04,0.02]" subsurface 0 0.25 0.5 0.75 1
strip subsurface_radius "$knot color=[0.4,0.8,0.55] subsurface=1" subsurface_radius 0.002 0.01 0.03 0.1 0.3
strip diffuse_transmission "color=[0.1,0.4,0.05] diffuse_transmission_color=[0.8,0.9,0.1]" \
    diffuse_transmission 0 0.25 0.5 0.75 1
strip coat "roughness=0.7" coat 0 0.25 0.5 0.75 1
strip coat_roughness "roughness=0.7 coat=1" coat_roughness 0 0.1 0.2 0.3 0.5
strip coat_ior "roughness=0.7 coat=1" coat_ior 1.1 1.3 1.5 2 3
strip sheen "roughness=1 color=[0.08,0.01,0.1]" sheen 0 0.3 1 '[1,0.3,0.1]' '[0.1,0.5,1]'
strip sheen_roughness "roughness=1 color=[0.08,0.01,0.1] sheen=1" sheen_roughness 0.1 0.25 0.5 0.75 1
film="metallic=1 color=0.25 roughness=0.15 iridescence_ior=1.8"
strip iridescence "$film" iridescence 0 0.25 0.5 0.75 1
strip iridescence_thickness "$film iridescence=1" iridescence_thickness 100 200 300 400 noise
strip iridescence_ior "$film iridescence=1" iridescence_ior 1.2 1.4 1.7 2 2.4
strip normal "normal=dimples" normal_scale 0 0.3 1 2 -1
strip bump "bump=noise" bump.factor 0 0.01 0.03 0.1 0.3
strip alpha "" alpha 1 0.6 0.3 lattice noise
strip alpha_cutoff "alpha=noise alpha_mode=mask" alpha_cutoff 0.3 0.4 0.5 0.6 0.7
strip textures "color=grid" texture.grid.scale 1 '[2,1]' '[4,2]' '[8,1]' '[16,8]'
strip unlit "color=planet" unlit false true

scene=scenes/stage.toml
off="light.lamp.intensity=0"
panel="$off collider.panel.visible=true"
sky="$off camera.fov=60 environment.type=sky"
studio="$off environment.type=studio"
strip light_type "light.lamp.intensity=4" light.lamp.type point spot sun
strip cone "light.lamp.inner_cone=0" light.lamp.cone 12 20 32 50 80
strip inner_cone "" light.lamp.inner_cone 0 12 22 28 32
strip sun_angle "light.lamp.type=sun light.lamp.intensity=3" light.lamp.angle 0 3 10 30 90
strip temperature "" light.lamp.temperature 1900 2900 4500 6500 12000
strip emitter_shape "$panel collider.panel.radius=0.35 collider.panel.height=0.7" collider.panel.shape quad disk sphere box cylinder
strip emission "$panel material.panel.emission=grid" material.panel.emission_strength 1 3 8 20 50
strip emit_both_sides "$panel collider.panel.rotate=[0,0,-80] collider.panel.position=[-0.9,0.6,0.4]" \
    material.panel.emit_both_sides false true
strip sun_elevation "$sky environment.sun_azimuth=20" environment.sun_elevation 1 5 15 35 70
strip sun_azimuth "$sky environment.sun_elevation=20" environment.sun_azimuth 0 70 140 210 280
strip haze "$sky environment.sun_elevation=25 environment.sun_azimuth=60" environment.haze 0 1 3 8 20
strip rotate "$studio" environment.rotate 0 70 140 210 280
strip backdrop "$studio render.backdrop_color=[0.1,0.2,0.4]" render.backdrop environment color transparent
strip shadow_catcher "$studio render.backdrop_color=[0.7,0.5,0.3]" collider.floor.shadow_catcher false true
strip holdout "$studio" collider.knot.holdout false true
strip camera_visible "" collider.knot.camera_visible true false
strip casts_shadow "" collider.knot.casts_shadow true false
strip fog "fog.anisotropy=0.3 render.clamp=4" fog.scattering 0 0.03 0.1 0.2 0.4
strip projection "$studio camera.view_size=2.6 camera.position=[0,0.9,1.6] camera.target=[0,0.5,0] camera.fov=70" \
    camera.type perspective orthographic equirectangular
strip aperture "$studio camera.focus=4.6" camera.aperture 0 0.1 0.2 0.4 0.8
