/** Projections between problem coordinates and a planar map whose y axis points down. */

/** @typedef {[number, number]} Pair */
/**
 * @typedef {object} Projection
 * @property {(city: Pair) => Pair} projectPoint
 * @property {(index: Pair) => Pair | null} unprojectPoint Returns null outside the globe.
 * @property {Pair[][]} graticule Parallels and meridians, on the map.
 * @property {(from: Pair, to: Pair) => Pair[][]} [traceRoute] Returns an edge's polylines, if edges are curved.
 */

const { PI, abs, asin, atan2, cos, hypot, sin, sqrt } = Math;
const RADIAN = PI / 180;
const MAX_REGION_RADIUS = 55 * RADIAN;

/** @param {Pair} city @returns {number[]} */
function toVector([latitude, longitude]) {
  const parallelRadius = cos(latitude * RADIAN);
  return [
    parallelRadius * cos(longitude * RADIAN),
    parallelRadius * sin(longitude * RADIAN),
    sin(latitude * RADIAN),
  ];
}

/** @param {number[]} vector @returns {Pair} */
const toDegrees = ([x, y, z]) => [atan2(z, hypot(x, y)) / RADIAN, atan2(y, x) / RADIAN];
/** @param {number[]} a @param {number[]} b */
const dotProduct = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @param {number} longitude */
const wrapLongitude = (longitude) => longitude - 360 * Math.round(longitude / 360.000001);

/** Converts `city` from TSPLIB's GEO format, DDD.MM, to decimal degrees. @param {Pair} city @returns {Pair} */
function toDecimalDegrees(city) {
  return /** @type {Pair} */ (city.map((angle) => Math.trunc(angle) + ((angle % 1) * 5) / 3));
}

/** @param {string} metric */
export const isGeographic = (metric) => metric === "geo" || metric === "great_circle";

/** Returns a scene's cities, in decimal degrees if they are geographic, and a projection for them. @param {{points: Pair[], metric: string}} picture */
export function projectScene({ points, metric }) {
  const cities = metric === "geo" ? points.map(toDecimalDegrees) : points;
  return {
    cities,
    projection: isGeographic(metric) ? createGeographicProjection(cities) : createPlanarProjection(0),
  };
}

/** @param {number} quarterTurns Anticlockwise quarter turns. @returns {Projection} */
export function createPlanarProjection(quarterTurns) {
  const [c, s] = [[1, 0, -1, 0][quarterTurns % 4], [0, 1, 0, -1][quarterTurns % 4]];
  // A rotation and then a flip is a reflection, which is its own inverse.
  const reflectPoint = (/** @type {Pair} */ [x, y]) => /** @type {Pair} */ ([c * x - s * y, -s * x - c * y]);
  return { projectPoint: reflectPoint, unprojectPoint: reflectPoint, graticule: [] };
}

/** Returns a projection centred on `cities` if they lie in one region, otherwise a world projection. @param {Pair[]} cities */
function createGeographicProjection(cities) {
  const vectors = cities.map(toVector);
  const findExtremum = (/** @type {Math["min"]} */ select, /** @type {number} */ axis) =>
    vectors.reduce((extremum, vector) => select(extremum, vector[axis]), vectors[0][axis]);
  const center = toDegrees(
    [0, 1, 2].map((axis) => findExtremum(Math.min, axis) + findExtremum(Math.max, axis)),
  );
  const centerVector = toVector(center);
  const angularRadius = Math.acos(
    vectors.reduce((minValue, vector) => Math.min(minValue, dotProduct(vector, centerVector)), 1),
  );
  return angularRadius < MAX_REGION_RADIUS
    ? createAzimuthalProjection(center, Math.max(angularRadius / RADIAN, 1e-3))
    : createWorldProjection();
}

/** Creates a Lambert azimuthal equal-area projection around `center`. @param {Pair} center @param {number} angularRadius In degrees. @returns {Projection} */
function createAzimuthalProjection(center, angularRadius) {
  const [latitude, longitude] = center;
  const [up, east, north] = [center, [0, longitude + 90], [latitude + 90, longitude]].map((coordinates) =>
    toVector(/** @type {Pair} */ (coordinates)),
  );
  /** @type {Projection["projectPoint"]} */
  const projectPoint = (city) => {
    const vector = toVector(city);
    const scale = sqrt(2 / Math.max(1 + dotProduct(vector, up), 1e-9));
    return [scale * dotProduct(vector, east), -scale * dotProduct(vector, north)];
  };
  /** @type {Projection["unprojectPoint"]} */
  const unprojectPoint = ([x, y]) => {
    const squaredRadius = x * x + y * y;
    if (squaredRadius >= 4) return null;
    const inverseScale = sqrt(1 - squaredRadius / 4);
    return toDegrees(
      up.map(
        (component, axis) =>
          component * (1 - squaredRadius / 2) + inverseScale * (x * east[axis] - y * north[axis]),
      ),
    );
  };
  const step =
    [10, 5, 2, 1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01].find((size) => size <= angularRadius / 2) ?? 0.01;
  const computeAlignedRange = (/** @type {number} */ middle, /** @type {number} */ span) =>
    /** @type {Pair} */ ([middle - span, middle + span].map((edge) => Math.round(edge / step) * step));
  const [south, top] = computeAlignedRange(latitude, 2.5 * angularRadius);
  const longitudes = computeAlignedRange(
    longitude,
    Math.min(130, (4 * angularRadius) / Math.max(0.1, cos(latitude * RADIAN))),
  );
  const latitudes = /** @type {Pair} */ ([Math.max(south, -80), Math.min(top, 80)]);
  return {
    projectPoint,
    unprojectPoint,
    graticule: buildGraticule(projectPoint, latitudes, longitudes, step),
  };
}

/** Creates a Kavrayskiy VII projection, with edges along great circles. @returns {Projection} */
function createWorldProjection() {
  const computeLongitudeScale = (/** @type {number} */ latitude) => 1.5 * sqrt(1 / 3 - (latitude / 180) ** 2);
  /** @type {Projection["projectPoint"]} */
  const projectPoint = ([latitude, longitude]) => [
    wrapLongitude(longitude) * computeLongitudeScale(latitude),
    -latitude,
  ];
  return {
    projectPoint,
    unprojectPoint: ([x, y]) =>
      abs(y) <= 90 && abs(x) <= 180 * computeLongitudeScale(y) ? [-y, x / computeLongitudeScale(y)] : null,
    graticule: buildGraticule(projectPoint, [-90, 90], [-180, 180], 30),
    traceRoute: (from, to) => traceGreatCircle(from, to).map((segment) => segment.map(projectPoint)),
  };
}

/** Returns the great-circle arc between `from` and `to`, split where it crosses the map's edge. @param {Pair} from @param {Pair} to */
function traceGreatCircle(from, to) {
  const [start, end] = [toVector(from), toVector(to)];
  const angle = 2 * asin(Math.min(1, hypot(...start.map((component, axis) => component - end[axis])) / 2));
  const steps = Math.ceil(angle / (5 * RADIAN));
  /** @type {Pair[][]} */
  const segments = [[[from[0], wrapLongitude(from[1])]]];
  for (let step = 1; step <= steps; step++) {
    const [startWeight, endWeight] = [sin(angle * (1 - step / steps)), sin((angle * step) / steps)];
    const next = toDegrees(start.map((component, axis) => startWeight * component + endWeight * end[axis]));
    const segment = segments[segments.length - 1];
    const last = segment[segment.length - 1];
    if (abs(next[1] - last[1]) > 180) {
      const edge = 180 * Math.sign(last[1]);
      const latitude =
        last[0] + ((next[0] - last[0]) * (edge - last[1])) / (next[1] + 2 * edge - last[1] || 1);
      segment.push([latitude, edge]);
      segments.push([[latitude, -edge], next]);
    } else segment.push(next);
  }
  return segments;
}

/** @param {Projection["projectPoint"]} projectPoint @param {Pair} latitudes @param {Pair} longitudes @param {number} step */
function buildGraticule(projectPoint, latitudes, longitudes, step) {
  const sampleRange = (/** @type {Pair} */ [low, high], /** @type {number} */ steps) =>
    Array.from({ length: steps + 1 }, (_, index) => low + ((high - low) * index) / Math.max(1, steps));
  const computeGridValues = (/** @type {Pair} */ span) =>
    sampleRange(span, Math.round((span[1] - span[0]) / step));
  return [
    ...computeGridValues(latitudes).map((fixed) =>
      sampleRange(longitudes, 72).map((varying) => projectPoint([fixed, varying])),
    ),
    ...computeGridValues(longitudes).map((fixed) =>
      sampleRange(latitudes, 36).map((varying) => projectPoint([varying, fixed])),
    ),
  ];
}
