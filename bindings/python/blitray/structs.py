"""The constants and structs of blitray/structs.h. Written by tools/python_structs.cpp."""

from dataclasses import dataclass
from enum import IntEnum

from .layout import Matrix, Reserved, Struct, UInt32, UInt64, Vec2, Vec3, Vec4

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


class SaveFlags(IntEnum):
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


class Pattern(IntEnum):
    IMAGE = 0
    CHECKER = 1
    NOISE = 2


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


class Falloff(IntEnum):
    SQUARE = 0
    SMOOTH = 1
    LINEAR = 2


class Projection(IntEnum):
    PERSPECTIVE = 0
    ORTHOGRAPHIC = 1
    EQUIRECTANGULAR = 2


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
    material: int = NONE
    position: Vec3 = (0.0, 0.0, 0.0)
    radius: float = 1.0
    size: Vec3 = (1.0, 1.0, 1.0)
    height: float = 1.0
    mesh: int = NONE
    parent: int = NONE
    rotate: Vec3 = (0.0, 0.0, 0.0)
    scale: Vec3 = (1.0, 1.0, 1.0)
    matrix: Matrix = ((1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0))
    caps: bool = True
    smooth: bool = False
    visible: bool = True
    camera_visible: bool = True
    casts_shadow: bool = True
    holdout: bool = False
    shadow_catcher: bool = False
    camera_only: bool = False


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
    color_space: ColorSpace = ColorSpace.AUTO
    wrap_u: Wrap = Wrap.REPEAT
    wrap_v: Wrap = Wrap.REPEAT
    filter: TextureFilter = TextureFilter.LINEAR
    uv_set: int = 0
    scale: Vec2 = (1.0, 1.0)
    rotate: float = 0.0
    offset: Vec2 = (0.0, 0.0)
    color1: Vec3 = (0.0, 0.0, 0.0)
    color2: Vec3 = (1.0, 1.0, 1.0)
    cells: int = 8
    octaves: int = 4
    strength: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Material(Struct):
    c_name = "blitray_material"
    color: Vec3 = (0.8, 0.8, 0.8)
    color_texture: int = NONE
    roughness: float = 0.5
    roughness_texture: int = NONE
    roughness_channel: Channel = Channel.AUTO
    metallic: float = 0.0
    metallic_texture: int = NONE
    metallic_channel: Channel = Channel.AUTO
    emission: Vec3 = (0.0, 0.0, 0.0)
    emission_texture: int = NONE
    emission_strength: float = 1.0
    transmission: float = 0.0
    transmission_texture: int = NONE
    transmission_channel: Channel = Channel.AUTO
    ior: float = 1.5
    specular: float = 1.0
    specular_texture: int = NONE
    specular_channel: Channel = Channel.AUTO
    specular_color: Vec3 = (1.0, 1.0, 1.0)
    specular_color_texture: int = NONE
    normal_texture: int = NONE
    normal_scale: float = 1.0
    bump: float = 0.0
    bump_texture: int = NONE
    bump_channel: Channel = Channel.AUTO
    alpha: float = 1.0
    alpha_texture: int = NONE
    alpha_channel: Channel = Channel.AUTO
    alpha_mode: AlphaMode = AlphaMode.AUTO
    alpha_cutoff: float = 0.5
    hide_back: bool = False
    emission_temperature: float = 0.0
    emit_both_sides: bool = False
    unlit: bool = False
    conductor_eta: Vec3 = (0.0, 0.0, 0.0)
    conductor_k: Vec3 = (0.0, 0.0, 0.0)
    anisotropy: float = 0.0
    anisotropy_texture: int = NONE
    anisotropy_channel: Channel = Channel.AUTO
    anisotropy_rotation: float = 0.0
    anisotropy_direction_texture: int = NONE
    thin: bool = False
    dispersion: float = 0.0
    diffuse_transmission: float = 0.0
    diffuse_transmission_texture: int = NONE
    diffuse_transmission_channel: Channel = Channel.AUTO
    diffuse_transmission_color: Vec3 = (1.0, 1.0, 1.0)
    diffuse_transmission_color_texture: int = NONE
    subsurface: float = 0.0
    subsurface_texture: int = NONE
    subsurface_channel: Channel = Channel.AUTO
    subsurface_radius: Vec3 = (0.01, 0.01, 0.01)
    boundary: bool = False
    attenuation_color: Vec3 = (1.0, 1.0, 1.0)
    attenuation_distance: float = 1.0
    absorption: Vec3 = (0.0, 0.0, 0.0)
    scattering: Vec3 = (0.0, 0.0, 0.0)
    scattering_anisotropy: float = 0.0
    priority: int = 0
    coat: float = 0.0
    coat_texture: int = NONE
    coat_channel: Channel = Channel.AUTO
    coat_roughness: float = 0.0
    coat_roughness_texture: int = NONE
    coat_roughness_channel: Channel = Channel.AUTO
    coat_ior: float = 1.5
    coat_normal_texture: int = NONE
    coat_normal_scale: float = 1.0
    sheen: Vec3 = (0.0, 0.0, 0.0)
    sheen_texture: int = NONE
    sheen_roughness: float = 0.5
    sheen_roughness_texture: int = NONE
    sheen_roughness_channel: Channel = Channel.AUTO
    iridescence: float = 0.0
    iridescence_texture: int = NONE
    iridescence_channel: Channel = Channel.AUTO
    iridescence_ior: float = 1.3
    iridescence_thickness: float = 400.0
    iridescence_thickness_texture: int = NONE
    iridescence_thickness_channel: Channel = Channel.AUTO
    iridescence_thinnest: float = 100.0
    holds_medium: bool = False
    diffuse_transmission_adds: bool = False
    normal_right_handed: bool = False
    black_back: bool = False
    bump_shadowing: bool = False


@dataclass(frozen=True, kw_only=True)
class Light(Struct):
    c_name = "blitray_light"
    type: LightType = LightType.POINT
    parent: int = NONE
    position: Vec3 = (0.0, 3.0, 0.0)
    direction: Vec3 = (0.0, -1.0, 0.0)
    intensity: Vec3 = (10.0, 10.0, 10.0)
    temperature: float = 0.0
    cone: float = 45.0
    inner_cone: float = 0.0
    angle: float = 0.53
    falloff: Falloff = Falloff.SQUARE


@dataclass(frozen=True, kw_only=True)
class Camera(Struct):
    c_name = "blitray_camera"
    type: Projection = Projection.PERSPECTIVE
    parent: int = NONE
    position: Vec3 = (0.0, 1.5, 5.0)
    target: Vec3 = (0.0, 1.0, 0.0)
    up: Vec3 = (0.0, 1.0, 0.0)
    fov: float = 40.0
    fov_axis: FovAxis = FovAxis.VERTICAL
    view_size: float = 2.0
    aperture: float = 0.0
    focus: float = 0.0
    mirrored: bool = False
    focal_length: float = 0.0
    sensor: float = 36.0
    f_stop: float = 0.0
    shift: Vec2 = (0.0, 0.0)
    pixel_aspect: float = 1.0
    near_clip: float = 0.0
    far_clip: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Environment(Struct):
    c_name = "blitray_environment"
    type: EnvironmentType = EnvironmentType.NONE
    color: Vec3 = (1.0, 1.0, 1.0)
    strength: float = 1.0
    rotate: float = 0.0
    sun_elevation: float = 40.0
    sun_azimuth: float = 130.0
    sun_angle: float = 0.53
    haze: float = 1.0
    ground_color: Vec3 = (0.25, 0.25, 0.25)
    z_up: bool = False


@dataclass(frozen=True, kw_only=True)
class Fog(Struct):
    c_name = "blitray_fog"
    scattering: Vec3 = (0.0, 0.0, 0.0)
    absorption: Vec3 = (0.0, 0.0, 0.0)
    anisotropy: float = 0.0
    radius: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Settings(Struct):
    c_name = "blitray_settings"
    width: int = 1280
    height: int = 720
    spp: int = 256
    bounces: int = 16
    seed: int = 0
    camera: int = 0
    filter: PixelFilter = PixelFilter.GAUSSIAN
    tonemap: Tonemap = Tonemap.NEUTRAL
    exposure: float = 0.0
    backdrop: Backdrop = Backdrop.ENVIRONMENT
    backdrop_color: Vec3 = (0.0, 0.0, 0.0)
    clamp: float = 0.0
    roughen: float = 0.0
    mipmaps: bool = True
    light_sampling: LightSampling = LightSampling.BOTH
    light_selection: LightSelection = LightSelection.TREE
    roulette: Roulette = Roulette.ROOT
    roulette_start: int = 3
    tree: Tree = Tree.AUTO
    time_limit: float = 0.0
    noise: float = 0.0
    auto_exposure: AutoExposure = AutoExposure.OFF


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
