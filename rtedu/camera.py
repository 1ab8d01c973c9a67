"""Where the picture is taken from, and the ray through each point of it."""

import math
from dataclasses import dataclass

from rtedu.engine import validation
from rtedu.engine.language import tr
from rtedu.rays import Ray
from rtedu.rng import Rng
from rtedu.sampling import random_in_disc
from rtedu.vector import Vec3, cross, length, normalize


@dataclass(frozen=True, slots=True)
class Lens:
    """A thin lens. All rays of one pixel meet again on the sharp plane, wherever they cross it."""

    right: Vec3  # from its middle to its rim
    up: Vec3
    focus: float  # how far ahead the sharp plane is


@dataclass(frozen=True, slots=True)
class Viewport:
    """A camera's image plane, one unit in front of the eye and ruled into pixels."""

    eye: Vec3
    corner: Vec3  # from the eye to the top left corner
    across: Vec3  # one pixel to the right
    down: Vec3  # one pixel down
    lens: Lens | None = None

    def ray(self, x: float, y: float) -> Ray:
        """The ray through (x, y), in pixels from the top left. Pixel centres are at halves."""
        return Ray(self.eye, normalize(self.corner + x * self.across + y * self.down))

    def lens_ray(self, x: float, y: float, rng: Rng) -> Ray:
        """The ray for (x, y) that starts from a random point of the lens, if there is one."""
        lens = self.lens
        if lens is None:
            return self.ray(x, y)
        sharp = lens.focus * (self.corner + x * self.across + y * self.down)
        a, b = random_in_disc(rng)
        start = a * lens.right + b * lens.up
        return Ray(self.eye + start, normalize(sharp - start))


@dataclass(frozen=True, slots=True)
class Camera:
    """A camera in right-handed space. `fov` is the vertical field of view, in degrees."""

    position: Vec3 = Vec3(0, 0, 0)
    look_at: Vec3 = Vec3(0, 0, -1)
    fov: float = 45.0
    up: Vec3 = Vec3(0, 1, 0)
    aperture: float = 0.0  # the radius of the lens; 0 is a pinhole
    focus: float | None = None  # the distance to the sharp plane, if not that to `look_at`

    def __post_init__(self) -> None:
        validation.set_fields(
            self,
            position=validation.vector("position", self.position),
            look_at=validation.vector("look_at", self.look_at),
            fov=validation.number("fov", self.fov),
            up=validation.vector("up", self.up),
            aperture=validation.number("aperture", self.aperture, low=0),
            focus=None if self.focus is None else validation.positive("focus", self.focus),
        )
        if not 0 < self.fov < 180:
            raise ValueError(tr("fov must be between 0 and 180 degrees, not {fov:g}", fov=self.fov))
        if length(self.look_at - self.position) == 0:
            raise ValueError(tr("look_at is the same as position, so the camera looks at itself"))
        if length(self.up) == 0:
            raise ValueError(tr("up must be a direction, not [0, 0, 0]"))

    def axes(self) -> tuple[Vec3, Vec3, Vec3]:
        """Unit vectors that point right, up and forward, as the camera sees them."""
        forward = normalize(self.look_at - self.position)
        # Looking along `up` leaves the roll open; then -z is at the top, as north is on a map.
        candidates = (normalize(self.up), Vec3(0, 0, -1), Vec3(0, 1, 0))
        sideways = (cross(forward, up) for up in candidates)
        right = normalize(next(side for side in sideways if length(side) > 1e-9))
        return right, cross(right, forward), forward

    def viewport(self, width: int, height: int) -> Viewport:
        """The image plane for a picture of `width` by `height` square pixels."""
        right, up, forward = self.axes()
        pixel = 2 * math.tan(math.radians(self.fov) / 2) / height
        corner = forward - width / 2 * pixel * right + height / 2 * pixel * up
        focus = self.focus or length(self.look_at - self.position)
        lens = Lens(self.aperture * right, self.aperture * up, focus) if self.aperture else None
        return Viewport(self.position, corner, pixel * right, -pixel * up, lens)

    def ray(self, x: float, y: float, width: int, height: int) -> Ray:
        """The ray through the centre of the pixel in column `x` and row `y`."""
        return self.viewport(width, height).ray(x + 0.5, y + 0.5)
