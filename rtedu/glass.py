"""More kinds of glass: tinted by its thickness, frosted, and as a thin sheet."""

from dataclasses import dataclass

from rtedu.materials import Glass
from rtedu.microfacets import SMOOTHEST, ggx, masking, visible_normal
from rtedu.optics import reflect, reflectance, refract
from rtedu.rays import Hit
from rtedu.rng import Rng
from rtedu.sampling import toss
from rtedu.vector import Vec3, dot, normalize


def transmittance(hit: Hit, tint: Vec3, distance: float) -> Vec3:
    """Beer's law, for a ray that came to `hit` through glass: each `distance` leaves `tint`."""
    return tint ** (hit.t / distance) if hit.inside else Vec3(1, 1, 1)


@dataclass(frozen=True)
class TintedGlass:
    """Smooth glass that absorbs light on the way, so that it is darker where it is thicker."""

    tint: Vec3  # what is left of white light after `distance`
    distance: float = 1.0
    ior: float = 1.5

    def scatter(self, hit: Hit, outgoing: Vec3, rng: Rng) -> tuple[Vec3, Vec3]:
        incoming, weight = Glass(self.ior).scatter(hit, outgoing, rng)
        return incoming, weight * transmittance(hit, self.tint, self.distance)


@dataclass(frozen=True)
class RoughGlass:
    """Countless tiny facets of smooth glass. The model is that of Walter and others (2007)."""

    roughness: float  # GGX's alpha
    ior: float = 1.5
    transparency: float = 1.0
    transmits = True

    def evaluate(self, hit: Hit, outgoing: Vec3, incoming: Vec3) -> Vec3:
        passed = self.transparency if dot(incoming, hit.normal) < 0 else 1.0
        return hit.color * (passed * self.clear(hit, outgoing, incoming))

    def clear(self, hit: Hit, outgoing: Vec3, incoming: Vec3) -> float:
        """The BSDF without its colour: all light that is sent this way and is not masked."""
        cosine, eta = dot(incoming, hit.normal), self.eta(hit)
        if cosine == 0:
            return 0.0
        squeeze = eta * eta if cosine < 0 else 1.0  # refraction scales radiance by eta²
        seen = masking(abs(cosine), self.alpha)
        return squeeze * seen * self.pdf(hit, outgoing, incoming) / abs(cosine)

    def sample(self, hit: Hit, outgoing: Vec3, rng: Rng) -> Vec3:
        facet, eta = visible_normal(hit.normal, outgoing, self.alpha, rng), self.eta(hit)
        through, side = refract(-outgoing, facet, eta), -1.0
        if toss(reflectance(dot(outgoing, facet), eta), rng) or through is None:
            through, side = reflect(-outgoing, facet), 1.0
        # A steep facet can send the ray to the wrong side of the surface, where it is lost.
        return through if side * dot(through, hit.normal) > 0 else Vec3(0, 0, 0)

    def pdf(self, hit: Hit, outgoing: Vec3, incoming: Vec3) -> float:
        cos_out, cos_in = dot(outgoing, hit.normal), dot(incoming, hit.normal)
        eta = self.eta(hit)
        # Only the facets with this normal turn the one direction into the other.
        facet = normalize(incoming + (eta if cos_in < 0 else 1.0) * outgoing)
        facet = facet if dot(facet, hit.normal) > 0 else -facet
        on_out, on_in = dot(outgoing, facet), dot(incoming, facet)
        if not (cos_out > 0 and on_out > 0 and on_in * cos_in > 0):
            return 0.0
        seen = masking(cos_out, self.alpha) * on_out / cos_out
        facets, reflected = ggx(dot(facet, hit.normal), self.alpha) * seen, reflectance(on_out, eta)
        # The last factors turn a density of normals into one of directions.
        if cos_in > 0:
            return facets * reflected / (4 * on_out)
        return facets * (1 - reflected) * -on_in / (on_in + eta * on_out) ** 2

    @property
    def alpha(self) -> float:
        return max(self.roughness, SMOOTHEST)

    def eta(self, hit: Hit) -> float:
        """The ratio of the indices. At exactly 1, every facet would send a ray the same way."""
        ior = self.ior if abs(self.ior - 1) > 1e-3 else 1.001
        return ior if hit.inside else 1 / ior


@dataclass(frozen=True)
class ThinGlass:
    """A sheet with no inside. What it does not reflect goes on, blurred as the reflection is."""

    roughness: float  # GGX's alpha
    ior: float = 1.5
    transmits = True

    def evaluate(self, hit: Hit, outgoing: Vec3, incoming: Vec3) -> Vec3:
        return hit.color * self.clear(hit, outgoing, incoming)

    def clear(self, hit: Hit, outgoing: Vec3, incoming: Vec3) -> float:
        cosine = abs(dot(incoming, hit.normal))
        pdf = self.pdf(hit, outgoing, incoming)
        return masking(cosine, self.alpha) * pdf / cosine if cosine > 0 else 0.0

    def sample(self, hit: Hit, outgoing: Vec3, rng: Rng) -> Vec3:
        facet = visible_normal(hit.normal, outgoing, self.alpha, rng)
        incoming = reflect(-outgoing, facet)
        is_reflected = toss(reflectance(dot(outgoing, facet), 1 / self.ior), rng)
        if dot(incoming, hit.normal) <= 0:
            return Vec3(0, 0, 0)
        return incoming if is_reflected else reflect(incoming, hit.normal)

    def pdf(self, hit: Hit, outgoing: Vec3, incoming: Vec3) -> float:
        cos_out, cos_in = dot(outgoing, hit.normal), dot(incoming, hit.normal)
        if cos_out <= 0 or cos_in == 0:
            return 0.0
        facet = normalize(outgoing + (incoming if cos_in > 0 else reflect(incoming, hit.normal)))
        reflected = reflectance(dot(outgoing, facet), 1 / self.ior)
        facets = ggx(dot(facet, hit.normal), self.alpha) * masking(cos_out, self.alpha)
        return facets / (4 * cos_out) * (reflected if cos_in > 0 else 1 - reflected)

    @property
    def alpha(self) -> float:
        return max(self.roughness, SMOOTHEST)
