"""The constants and structs of blitray/structs.h. Written by tools/python_structs.cpp."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag

from .calibration import Calibratable
from .layout import Coefficients, Matrix, Reserved, Struct, UInt32, UInt64, Vec2, Vec3, Vec4

NONE = -1


class Status(IntEnum):
    OK = 0
    BAD_ARGUMENT = 1
    BAD_FILE = 2
    OUT_OF_MEMORY = 3
    DEVICE_ERROR = 4
    CANCELLED = 5
    FAILED = 6


class List(IntEnum):
    COLLIDERS = 0
    MATERIALS = 1
    TEXTURES = 2
    LIGHTS = 3
    CAMERAS = 4
    MESHES = 5


class PixelType(IntEnum):
    UINT8 = 0
    UINT16 = 1
    FLOAT32 = 2


class Memory(IntEnum):
    HOST = 0
    DEVICE = 1


class Layer(IntEnum):
    COLOR = 0
    DISPLAY = 1
    DENOISED = 2
    DENOISED_DISPLAY = 3
    ALBEDO = 4
    NORMAL = 5
    DEPTH = 6
    COLLIDER = 7
    VARIANCE = 8
    SAMPLES = 9
    COST = 10
    INSTANCE = 11
    SEMANTIC = 12
    DISTANCE = 13
    SURFACE_NORMAL = 14
    UV = 15
    POSITION = 16
    FLOW = 17
    EMISSION = 18
    DIFFUSE = 19
    GLOSSY = 20
    TRANSMISSION = 21
    VOLUME = 22


class SaveFlags(IntFlag):
    DENOISED = 1
    SIXTEEN_BITS = 2
    ALBEDO = 4
    NORMAL = 8
    DEPTH = 16
    ID = 32


class Shape(IntEnum):
    SPHERE = 0
    PLANE = 1
    QUAD = 2
    DISK = 3
    BOX = 4
    CYLINDER = 5
    MESH = 6
    GROUP = 7


class Subdivision(IntEnum):
    AUTO = 0
    CATMULL_CLARK = 1
    LOOP = 2
    FLAT = 3


class CurveBasis(IntEnum):
    AUTO = 0
    POINTS = 1
    LINEAR = 2
    BEZIER = 3
    BSPLINE = 4
    CATMULL_ROM = 5


class CurveProfile(IntEnum):
    AUTO = 0
    ROUND = 1
    FLAT = 2
    RIBBON = 3
    TUBE = 4


class Pattern(IntEnum):
    IMAGE = 0
    CHECKER = 1
    NOISE = 2
    NODE = 3


class ColorSpace(IntEnum):
    AUTO = 0
    SRGB = 1
    LINEAR = 2


class Wrap(IntEnum):
    REPEAT = 0
    CLAMP = 1
    MIRROR = 2


class TextureFilter(IntEnum):
    LINEAR = 0
    NEAREST = 1


class Channel(IntEnum):
    RED = 0
    GREEN = 1
    BLUE = 2
    ALPHA = 3
    AUTO = 4
    LUMINANCE = 5
    MEAN = 6


class AlphaMode(IntEnum):
    AUTO = 0
    OPAQUE = 1
    MASK = 2
    BLEND = 3


class LightType(IntEnum):
    POINT = 0
    SPOT = 1
    SUN = 2
    AREA = 3


class AreaShape(IntEnum):
    RECTANGLE = 0
    DISK = 1


class Falloff(IntEnum):
    SQUARE = 0
    SMOOTH = 1
    LINEAR = 2


class Projection(IntEnum):
    PERSPECTIVE = 0
    ORTHOGRAPHIC = 1
    EQUIRECTANGULAR = 2
    FISHEYE = 3


class FovAxis(IntEnum):
    VERTICAL = 0
    HORIZONTAL = 1
    SHORTER = 2
    LONGER = 3
    DIAGONAL = 4


class EnvironmentType(IntEnum):
    COLOR = 0
    IMAGE = 1
    SKY = 2
    STUDIO = 3
    NONE = 4
    GRAPH = 5


class PixelFilter(IntEnum):
    GAUSSIAN = 0
    BOX = 1
    TENT = 2


class Tonemap(IntEnum):
    NEUTRAL = 0
    AGX = 1
    ACES = 2
    NONE = 3


class Backdrop(IntEnum):
    ENVIRONMENT = 0
    COLOR = 1
    TRANSPARENT = 2
    EXACT = 3


class LightSampling(IntEnum):
    BOTH = 0
    LIGHTS = 1
    BSDF = 2


class LightSelection(IntEnum):
    TREE = 0
    POWER = 1


class Roulette(IntEnum):
    ROOT = 0
    LINEAR = 1


class Guiding(IntEnum):
    AUTO = 0
    OFF = 1


class Tree(IntEnum):
    AUTO = 0
    QUICK = 1
    BEST = 2


class AutoExposure(IntEnum):
    OFF = 0
    ON = 1
    UNITS = 2


@dataclass(frozen=True, kw_only=True)
class Collider(Struct):
    c_name = "blitray_collider"
    shape: Shape = Shape.SPHERE
    """Required of a collider. Plane, quad and disk face +Y; a cylinder stands along Y."""
    material: int = NONE
    """Also that of descendants without their own."""
    position: Vec3 = (0.0, 0.0, 0.0)
    """Of the shape's centre. In m."""
    radius: float = 1.0
    """Of a sphere, disk or cylinder. In m."""
    size: Vec3 = (1.0, 1.0, 1.0)
    """Of a box or quad, or of one tile of a plane's texture. In m."""
    height: float = 1.0
    """Of a cylinder. In m."""
    mesh: int = NONE
    parent: int = NONE
    """The node whose space this one is placed in."""
    rotate: Vec3 = (0.0, 0.0, 0.0)
    """About X, then Y, then Z. In degrees."""
    scale: Vec3 = (1.0, 1.0, 1.0)
    """Before rotating. A negative one mirrors."""
    matrix: Matrix = ((1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0))
    """Any affine transform, before scaling."""
    caps: bool = True
    """Close a cylinder's ends."""
    smooth: bool = False
    """Smooth meshes that have no normals."""
    visible: bool = True
    """False takes it and its descendants out of the scene."""
    camera_visible: bool = True
    """False leaves its light, shadow and reflection."""
    casts_shadow: bool = True
    """False lets direct light pass."""
    holdout: bool = False
    """The camera sees a transparent hole in its place."""
    shadow_catcher: bool = False
    """The camera sees the backdrop in its place, with the shadows on it."""
    camera_only: bool = False
    """It is lit and seen, but casts no shadow and is in no reflection."""
    instance_id: int = 0
    """Also that of its descendants. 0: an ancestor's, or else a number of its own."""
    semantic_id: int = 0
    """Its class, and its descendants'. 0: its parent's."""
    trace_mask: int = 255
    """The library's `trace` hits it only with a mask that shares a bit with this and its ancestors'."""
    object_color: Vec3 = (1.0, 1.0, 1.0)
    """What an `object` node gives."""
    object_random: float = 0.0
    """Likewise. 0: one that follows from its instance id."""
    subdivide: int = 0
    """Levels, each with four times the triangles. Descendants that ask for none take these six keys."""
    edge_pixels: float = 0.0
    """Edges are halved until they look no longer than this. 0: off. In px."""
    edge_length: float = 0.0
    """Likewise, until they are no longer. 0: off. In m."""
    subdivision: Subdivision = Subdivision.AUTO
    """`auto` is Catmull-Clark for polygons, Loop for triangles, and flat for exact shapes."""
    crease_angle: float = 180.0
    """An edge that bends more is a crease. In degrees."""
    crease_sharpness: float = 10.0
    """The levels for which it stays sharp. 10: all of them."""
    curve_radius: float = 0.0
    """Of its curves and points, and those beneath it. 0: as their file has it. In m."""
    curve_basis: CurveBasis = CurveBasis.AUTO
    """How they follow their control points."""
    curve_profile: CurveProfile = CurveProfile.AUTO
    """A flat curve faces the ray. So does a ribbon, which is shaded as if it were round. A tube is round with
    open ends, as in Cycles."""


@dataclass(frozen=True, kw_only=True)
class Vertex(Struct):
    c_name = "blitray_vertex"
    position: Vec3 = (0.0, 0.0, 0.0)
    normal: Vec3 = (0.0, 0.0, 0.0)
    uv: Vec2 = (0.0, 0.0)
    color: Vec4 = (0.0, 0.0, 0.0, 0.0)
    tangent: Vec4 = (0.0, 0.0, 0.0, 0.0)
    second_uv: Vec2 = (0.0, 0.0)


@dataclass(frozen=True, kw_only=True)
class Texture(Struct):
    c_name = "blitray_texture"
    pattern: Pattern = Pattern.IMAGE
    """An image, or a pattern that needs no file. The next key implies `node`."""
    color_space: ColorSpace = ColorSpace.AUTO
    """Of an 8- or 16-bit image. `auto` is sRGB where it gives a colour, and linear elsewhere."""
    wrap_u: Wrap = Wrap.REPEAT
    """Beyond the left and right edges."""
    wrap_v: Wrap = Wrap.REPEAT
    """Beyond the top and bottom edges."""
    filter: TextureFilter = TextureFilter.LINEAR
    """Between texels."""
    uv_set: int = 0
    """Which of a mesh's UV sets to use. From 2 on, the attribute `uv2` and so on."""
    scale: Vec2 = (1.0, 1.0)
    """Multiplies the UVs: 4 repeats the image four times."""
    rotate: float = 0.0
    """Then turns them, as KHR_texture_transform does. In degrees."""
    offset: Vec2 = (0.0, 0.0)
    """Then shifts them."""
    color1: Vec3 = (0.0, 0.0, 0.0)
    """A pattern's first colour."""
    color2: Vec3 = (1.0, 1.0, 1.0)
    """A pattern's second colour."""
    cells: int = 8
    """Checker squares, or the largest blobs of noise, along one side."""
    octaves: int = 4
    """Levels of detail in noise."""
    strength: float = 1.0
    """Multiplies its values. A share still ends at 1."""
    grid_matrix: Matrix = ((1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0))
    """From a grid's space to that of the collider that reads it."""
    fade_edges: bool = False
    """A dense grid fades towards zero in its outer half voxel, as in pbrt."""


@dataclass(frozen=True, kw_only=True)
class Material(Struct):
    c_name = "blitray_material"
    color: Vec3 = (0.8, 0.8, 0.8)
    """Diffuse colour, a metal's reflectance, or the tint of glass."""
    color_texture: int = NONE
    roughness: float = 0.5
    """0 is a mirror. GGX's alpha is its square."""
    roughness_texture: int = NONE
    roughness_channel: Channel = Channel.AUTO
    metallic: float = 0.0
    """The share that is metal."""
    metallic_texture: int = NONE
    metallic_channel: Channel = Channel.AUTO
    emission: Vec3 = (0.0, 0.0, 0.0)
    """Radiance from the front side."""
    emission_texture: int = NONE
    emission_strength: float = 1.0
    """Multiplies `emission`."""
    transmission: float = 0.0
    """The share of the dielectric that is glass."""
    transmission_texture: int = NONE
    transmission_channel: Channel = Channel.AUTO
    ior: float = 1.5
    """Index of refraction."""
    specular: float = 1.0
    """Strength of a dielectric's reflection. 0 is purely Lambertian."""
    specular_texture: int = NONE
    specular_channel: Channel = Channel.AUTO
    specular_color: Vec3 = (1.0, 1.0, 1.0)
    """Tints that reflection head-on."""
    specular_color_texture: int = NONE
    normal_texture: int = NONE
    normal_scale: float = 1.0
    """Strength of the normal map."""
    bump: float = 0.0
    """Height map. The factor is the height of white: 0.01 if not given. In m."""
    bump_texture: int = NONE
    bump_channel: Channel = Channel.AUTO
    alpha: float = 1.0
    """Opacity. A texture gives its alpha channel if it has one."""
    alpha_texture: int = NONE
    alpha_channel: Channel = Channel.AUTO
    alpha_mode: AlphaMode = AlphaMode.AUTO
    """`auto` blends by `alpha`. `mask` and `blend` also take the alpha of `color`'s texture if `alpha` has none."""
    alpha_cutoff: float = 0.5
    """A mask is solid from this alpha up."""
    hide_back: bool = False
    """The camera sees through the back, as with a single-sided glTF material."""
    emission_temperature: float = 0.0
    """Tints `emission` as a black body. 0: off. In K."""
    emit_both_sides: bool = False
    """The back glows too."""
    unlit: bool = False
    """Show `color` as it is, without lighting anything."""
    conductor_eta: Vec3 = (0.0, 0.0, 0.0)
    """Real part of a metal's index of refraction."""
    conductor_k: Vec3 = (0.0, 0.0, 0.0)
    """Imaginary part. Implies `metallic = 1` and a white `color`."""
    anisotropy: float = 0.0
    """Stretches highlights along the tangent."""
    anisotropy_texture: int = NONE
    anisotropy_channel: Channel = Channel.AUTO
    anisotropy_rotation: float = 0.0
    """Turns that direction anticlockwise. In degrees."""
    anisotropy_direction_texture: int = NONE
    thin: bool = False
    """Glass is a thin wall, such as a window pane or a bubble, and does not refract."""
    dispersion: float = 0.0
    """20 over the Abbe number: 0.36 for diamond."""
    diffuse_transmission: float = 0.0
    """The share of diffuse light that passes through, as in leaves and paper."""
    diffuse_transmission_texture: int = NONE
    diffuse_transmission_channel: Channel = Channel.AUTO
    diffuse_transmission_color: Vec3 = (1.0, 1.0, 1.0)
    """Its colour."""
    diffuse_transmission_color_texture: int = NONE
    subsurface: float = 0.0
    """The share of diffuse light that walks beneath the surface."""
    subsurface_texture: int = NONE
    subsurface_channel: Channel = Channel.AUTO
    subsurface_radius: Vec3 = (0.01, 0.01, 0.01)
    """Mean free path of that walk. In m."""
    boundary: bool = False
    """No surface: the collider only holds a medium."""
    attenuation_color: Vec3 = (1.0, 1.0, 1.0)
    """What is left of white light inside after..."""
    attenuation_distance: float = 1.0
    """...this distance. In m."""
    absorption: Vec3 = (0.0, 0.0, 0.0)
    """Absorption coefficient inside, added to the attenuation. In 1/m."""
    scattering: Vec3 = (0.0, 0.0, 0.0)
    """Scattering coefficient inside. In 1/m."""
    scattering_anisotropy: float = 0.0
    """Henyey-Greenstein g."""
    priority: int = 0
    """Where solids overlap, the highest fills the space."""
    coat: float = 0.0
    """A clear varnish over everything."""
    coat_texture: int = NONE
    coat_channel: Channel = Channel.AUTO
    coat_roughness: float = 0.0
    """Its roughness."""
    coat_roughness_texture: int = NONE
    coat_roughness_channel: Channel = Channel.AUTO
    coat_ior: float = 1.5
    """Its index of refraction."""
    coat_normal_texture: int = NONE
    coat_normal_scale: float = 1.0
    """Strength of that map."""
    sheen: Vec3 = (0.0, 0.0, 0.0)
    """Colour of the soft rim of cloth."""
    sheen_texture: int = NONE
    sheen_roughness: float = 0.5
    """How far the rim spreads."""
    sheen_roughness_texture: int = NONE
    sheen_roughness_channel: Channel = Channel.AUTO
    iridescence: float = 0.0
    """The share that a thin film covers."""
    iridescence_texture: int = NONE
    iridescence_channel: Channel = Channel.AUTO
    iridescence_ior: float = 1.3
    """The film's index of refraction."""
    iridescence_thickness: float = 400.0
    """Its thickness. In nm."""
    iridescence_thickness_texture: int = NONE
    iridescence_thickness_channel: Channel = Channel.AUTO
    iridescence_thinnest: float = 100.0
    """Its thickness where that texture is 0. In nm."""
    holds_medium: bool = False
    """That thin wall is closed, and has the material's medium inside."""
    diffuse_transmission_adds: bool = False
    """It takes nothing from `color`, as in pbrt."""
    normal_right_handed: bool = False
    """Its green is a quarter turn from its red even on mirrored UVs, as in pbrt and Mitsuba."""
    black_back: bool = False
    """The back reflects nothing, as with a one-sided Mitsuba BSDF."""
    bump_shadowing: bool = False
    """Either map dims light that grazes the surface, as in Mitsuba 3."""
    first: int = NONE
    """With this or `second`, it is a mix of the two, and keeps only its own alpha, emission and medium."""
    second: int = NONE
    """The other. One that is left out is black."""
    mix: float = 0.5
    """The share of the second."""
    mix_texture: int = NONE
    mix_channel: Channel = Channel.AUTO
    add: bool = False
    """Both count in full, in place of that."""
    keeps_radiance: bool = False
    """Refraction does not concentrate light, as in Cycles. A window of one face is then not too dark."""
    against_air: bool = False
    """It refracts as if in air even inside another solid, as in Cycles."""
    ior_texture: int = NONE
    ior_channel: Channel = Channel.AUTO
    coat_ior_texture: int = NONE
    coat_ior_channel: Channel = Channel.AUTO
    iridescence_ior_texture: int = NONE
    iridescence_ior_channel: Channel = Channel.AUTO
    conductor_eta_texture: int = NONE
    conductor_k_texture: int = NONE
    subsurface_radius_texture: int = NONE
    displacement: float = 0.0
    """Moves vertices along their normals. The factor is the height of white: 0.01 if not given. In m."""
    displacement_texture: int = NONE
    displacement_channel: Channel = Channel.AUTO
    displacement_midlevel: float = 0.0
    """The value of that texture that moves nothing."""
    displacement_offset: Vec3 = (0.0, 0.0, 0.0)
    """Moves them by a vector in the world too."""
    displacement_offset_texture: int = NONE
    displacement_moves_normals: bool = True
    """False keeps the smooth normals, for `bump` to tilt in finer detail."""
    density: Vec3 = (1.0, 1.0, 1.0)
    """Multiplies `scattering` and `absorption`. A grid or a node makes it vary."""
    density_texture: int = NONE
    volume_color: Vec3 = (1.0, 1.0, 1.0)
    """The share of `scattering` that is scattered. The rest is absorbed."""
    volume_color_texture: int = NONE
    volume_emission: Vec3 = (0.0, 0.0, 0.0)
    """The radiance that each metre adds. In 1/m."""
    volume_emission_texture: int = NONE
    volume_temperature: float = 0.0
    """It also glows as a black body, by the fourth power of this. 0: off. In K."""
    volume_temperature_texture: int = NONE
    volume_temperature_channel: Channel = Channel.AUTO
    volume_blackbody: Vec3 = (1.0, 1.0, 1.0)
    """Multiplies that glow."""
    volume_blackbody_texture: int = NONE
    hair: bool = False
    """It scatters as a fibre does, by `color`, `roughness`, `ior` and these keys alone."""
    eumelanin: float = 0.0
    """Brown pigment: 0.3 is blond, 1.3 brown and 8 black. It implies white hair beneath, as do the next two."""
    eumelanin_texture: int = NONE
    eumelanin_channel: Channel = Channel.AUTO
    pheomelanin: float = 0.0
    """Red pigment."""
    pheomelanin_texture: int = NONE
    pheomelanin_channel: Channel = Channel.AUTO
    hair_absorption: Vec3 = (0.0, 0.0, 0.0)
    """Further absorption, along one radius."""
    hair_absorption_texture: int = NONE
    hair_radial_roughness: float = 0.3
    """Around the fibre. `roughness` is along it."""
    hair_radial_roughness_texture: int = NONE
    hair_radial_roughness_channel: Channel = Channel.AUTO
    hair_tilt: float = 2.0
    """Of its scales, which part its highlights. In degrees."""
    hair_coat: float = 0.0
    """Sharpens the white highlight, as on fur."""
    diffuse_keeps_normal: bool = False
    """A normal that leans away from the viewer is tilted back for gloss alone, as in Cycles."""


@dataclass(frozen=True, kw_only=True)
class Light(Struct):
    c_name = "blitray_light"
    type: LightType = LightType.POINT
    """Kind of light."""
    parent: int = NONE
    """The node whose space the light is placed in."""
    position: Vec3 = (0.0, 3.0, 0.0)
    """Of its middle. In m."""
    direction: Vec3 = (0.0, -1.0, 0.0)
    """In which it shines."""
    intensity: Vec3 = (10.0, 10.0, 10.0)
    """Radiant intensity along its axis: irradiance is this over the distance squared. Of a sun, irradiance."""
    temperature: float = 0.0
    """Tints the light as a black body. 0: off. In K."""
    cone: float = 45.0
    """From a spot's axis to its edge. In degrees."""
    inner_cone: float = 0.0
    """From its axis to where it starts to fade. In degrees."""
    angle: float = 0.53
    """A sun's diameter. 0 gives hard shadows. In degrees."""
    falloff: Falloff = Falloff.SQUARE
    """How it fades: as in glTF, pbrt or Mitsuba."""
    color: Vec3 = (1.0, 1.0, 1.0)
    """Multiplies any of those."""
    watts: float = 0.0
    """In place of `intensity`: its power, as in Blender. A spot has that of a point before its cone is cut out,
    and a sun that of a square metre. 0: off. In W."""
    lumens: float = 0.0
    """The same, at 683 to a watt. In lm."""
    aimed: bool = False
    """It follows its target. Giving one implies that."""
    target: Vec3 = (0.0, 0.0, 0.0)
    """In place of `direction`: the point that it shines at. In m."""
    up: Vec3 = (0.0, 1.0, 0.0)
    """Towards the top of an area, and a profile's 90 degrees."""
    radius: float = 0.0
    """Makes a point or spot a ball, with soft shadows. In m."""
    soft_falloff: bool = False
    """That ball is a disk which faces all ways, and is gentler from near by."""
    shape: AreaShape = AreaShape.RECTANGLE
    """Of an area."""
    size: Vec2 = (1.0, 1.0)
    """Its width and height. In m."""
    spread: float = 180.0
    """Narrows its beam, as a grid on a softbox does. In degrees."""
    profile_texture: int = NONE
    camera_visible: bool = True
    """False leaves its light and its reflection."""


@dataclass(frozen=True, kw_only=True)
class Camera(Calibratable):
    c_name = "blitray_camera"
    type: Projection = Projection.PERSPECTIVE
    """Projection. The fisheye is OpenCV's, which is equidistant."""
    parent: int = NONE
    """The node whose space the camera is placed in."""
    position: Vec3 = (0.0, 1.5, 5.0)
    """Where the lens is. In m."""
    target: Vec3 = (0.0, 1.0, 0.0)
    """The point in the middle of the picture. In m."""
    up: Vec3 = (0.0, 1.0, 0.0)
    """Towards the top of the picture."""
    fov: float = 40.0
    """Field of view of a perspective camera or a fisheye. In degrees."""
    fov_axis: FovAxis = FovAxis.VERTICAL
    """The side of the picture that `fov`, `sensor` and `view_size` span."""
    view_size: float = 2.0
    """What an orthographic camera covers. In m."""
    aperture: float = 0.0
    """Lens radius. 0 is sharp everywhere. In m."""
    focus: float = 0.0
    """Distance that is sharp. 0: that of the target. In m."""
    mirrored: bool = False
    """Swap left and right."""
    focal_length: float = 0.0
    """In place of `fov`. Implies `fov_axis = "longer"`. 0: off. In mm."""
    sensor: float = 36.0
    """The sensor's size, for `focal_length` and `f_stop`. In mm."""
    f_stop: float = 0.0
    """In place of `aperture`: the focal length over the lens's diameter. 0: off."""
    shift: Vec2 = (0.0, 0.0)
    """Moves the frame right and up, in picture widths and heights, without turning the camera."""
    pixel_aspect: float = 1.0
    """A pixel's width over its height, which is fy / fx."""
    near_clip: float = 0.0
    """The camera sees nothing nearer than this along its axis. In m."""
    far_clip: float = 0.0
    """Nor anything farther. 0: off. In m."""
    focal_pixels: Vec2 = (0.0, 0.0)
    """OpenCV's fx and fy, in place of `fov`. 0: off. In pixels."""
    principal_point: Vec2 = (0.0, 0.0)
    """Its cx and cy, where pixel centres are at whole numbers. 0: the middle. In pixels."""
    calibrated_size: Vec2 = (0.0, 0.0)
    """The picture's size that those hold for. 0: whichever it has. In pixels."""
    skew: float = 0.0
    """The camera matrix's second number, over fx."""
    distortion: Coefficients = ()
    """OpenCV's k1, k2, p1, p2, k3 and so on. Of a fisheye, k1 to k4."""


@dataclass(frozen=True, kw_only=True)
class Environment(Struct):
    c_name = "blitray_environment"
    type: EnvironmentType = EnvironmentType.NONE
    """Follows from the keys below; `color` if there are none."""
    color: Vec3 = (1.0, 1.0, 1.0)
    """Even radiance from all around."""
    strength: float = 1.0
    """Multiplies the radiance."""
    rotate: float = 0.0
    """Turns it about +Y. In degrees."""
    sun_elevation: float = 40.0
    """The sun's height above the horizon. In degrees."""
    sun_azimuth: float = 130.0
    """The sun's bearing: 0 is -Z, 90 is +X. In degrees."""
    sun_angle: float = 0.53
    """The sun's diameter. In degrees."""
    haze: float = 1.0
    """Dust and droplets. 1 is a clear day."""
    ground_color: Vec3 = (0.25, 0.25, 0.25)
    """What the sky shows below the horizon."""
    z_up: bool = False
    """The sky's zenith is +Z, and an azimuth of 0 is +Y."""
    graph_texture: int = NONE


@dataclass(frozen=True, kw_only=True)
class Fog(Struct):
    c_name = "blitray_fog"
    scattering: Vec3 = (0.0, 0.0, 0.0)
    """Scattering coefficient. In 1/m."""
    absorption: Vec3 = (0.0, 0.0, 0.0)
    """Absorption coefficient. In 1/m."""
    anisotropy: float = 0.0
    """Henyey-Greenstein g. Positive scatters forwards."""
    radius: float = 0.0
    """Of the ball around the scene's centre that it fills. 0: enough for the scene and its cameras. In m."""


@dataclass(frozen=True, kw_only=True)
class Settings(Struct):
    c_name = "blitray_settings"
    width: int = 1280
    height: int = 720
    spp: int = 256
    """Samples per pixel."""
    bounces: int = 16
    """Most bounces of a path. 0 shows emitters only, 1 direct light."""
    seed: int = 0
    """Another seed gives other noise."""
    camera: int = 0
    """The camera to look through. Empty: the first."""
    filter: PixelFilter = PixelFilter.GAUSSIAN
    """Pixel filter."""
    tonemap: Tonemap = Tonemap.NEUTRAL
    """For PNG and JPEG. `neutral` is Khronos PBR Neutral."""
    exposure: float = 0.0
    """For PNG and JPEG. Linear files are not scaled. In stops."""
    backdrop: Backdrop = Backdrop.ENVIRONMENT
    """What the camera sees behind the scene. `exact` is the colour as typed, past exposure and tone map."""
    backdrop_color: Vec3 = (0.0, 0.0, 0.0)
    """Implies `backdrop = "color"`."""
    clamp: float = 0.0
    """Limits each sample of indirect light, against fireflies. 0: off."""
    roughen: float = 0.0
    """Without photons, the least roughness after a rough bounce, against noisy caustics."""
    mipmaps: bool = True
    """Read coarser texture levels where a ray is wider than the texels."""
    light_sampling: LightSampling = LightSampling.BOTH
    """Find light by light samples, by bounce rays, or by both combined."""
    light_selection: LightSelection = LightSelection.TREE
    """How one of many lights is chosen."""
    roulette: Roulette = Roulette.ROOT
    """Unguided, a path goes on by the root of its throughput, or by that itself up to 0.95, as in Mitsuba."""
    roulette_start: int = 3
    """The first bounce that may end an unguided path by chance."""
    tree: Tree = Tree.AUTO
    """`quick` is built on the GPU, and `best` traces faster. The picture is the same."""
    time_limit: float = 0.0
    """Stop sooner, after sampling for this long. 0: off. In s."""
    noise: float = 0.0
    """Stop each pixel sooner, at this noise; 0.01 is faint. 0: off."""
    auto_exposure: AutoExposure = AutoExposure.OFF
    """Meters the scene while `exposure` is 0. `units` prefers the scale that its lights were made for."""
    label_alpha: float = 0.5
    """Depth, ids and other labels show a surface from this alpha up."""
    frame: float = 0.0
    """The frame that keyframes are shown at. `--frames` sets it."""
    shutter: float = 0.0
    """Blurs what moves in this time around it; 0.5 is usual. 0: off. In frames."""
    clear_glass: bool = False
    """Smooth glass shows the backdrop and caught shadows, and is transparent with them."""
    shadow_fade: float = 0.0
    """Caught shadows fade towards the picture's edge, over this share of its shorter side."""
    guiding: Guiding = Guiding.AUTO
    """Learn where the light is, and follow that where it pays. It has no bias."""
    caustics: bool = False
    """Photons bring the light that glass, water and mirrors focus. It sharpens with the samples."""


@dataclass(frozen=True, kw_only=True)
class Ray(Struct):
    c_name = "blitray_ray"
    origin: Vec3 = (0.0, 0.0, 0.0)
    t_max: float = 0.0
    direction: Vec3 = (0.0, 0.0, 0.0)
    seed: UInt32 = 0


@dataclass(frozen=True, kw_only=True)
class Hit(Struct):
    c_name = "blitray_hit"
    t: float = 0.0
    u: float = 0.0
    v: float = 0.0
    triangle: int = 0
    collider: int = 0
    reserved: Reserved = (0, 0, 0)


@dataclass(frozen=True, kw_only=True)
class Surface(Struct):
    c_name = "blitray_surface"
    normal: Vec3 = (0.0, 0.0, 0.0)
    instance_id: int = 0
    uv: Vec2 = (0.0, 0.0)
    semantic_id: int = 0
    reserved: UInt32 = 0


@dataclass(frozen=True, kw_only=True)
class InstanceBox(Struct):
    c_name = "blitray_instance_box"
    instance_id: int = 0
    semantic_id: int = 0
    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0
    pixels: int = 0


@dataclass(frozen=True, kw_only=True)
class Placement(Struct):
    c_name = "blitray_placement"
    to_world: Matrix = ((0.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0))
    instance: int = 0
    instance_id: int = 0
    semantic_id: int = 0


@dataclass(frozen=True, kw_only=True)
class CameraMatrices(Struct):
    c_name = "blitray_camera_matrices"
    world_to_camera: Matrix = ((0.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0))
    focal_pixels: Vec2 = (0.0, 0.0)
    principal_point: Vec2 = (0.0, 0.0)
    skew: float = 0.0


@dataclass(frozen=True, kw_only=True)
class BatchStats(Struct):
    c_name = "blitray_batch_stats"
    device_bytes: UInt64 = 0
    bad_poses: UInt64 = 0
    bad_values: UInt64 = 0
    worlds: int = 0
    cameras: int = 0
    width: int = 0
    height: int = 0
    instances: int = 0
    gpu: int = 0


@dataclass(frozen=True, kw_only=True)
class Stats(Struct):
    c_name = "blitray_stats"
    rays: UInt64 = 0
    triangles: UInt64 = 0
    device_bytes: UInt64 = 0
    uploaded_bytes: UInt64 = 0
    width: int = 0
    height: int = 0
    samples: UInt32 = 0
    gpu: int = 0
    render_seconds: float = 0.0
    trace_seconds: float = 0.0
