/** Replaces a trace's decoded strings with locus-labelled chromosomes, so that every stage draws those. */

/** @import { Genotype } from "../../../lib/chromosomes.js" */
/** @import { Json } from "../../../api/types.js" */

/** Packs each gene of `genotype` into one integer, as the renderers require. @param {Genotype} genotype */
const packGenotype = (genotype) => genotype.map(([position, value]) => 2 * position + value);
/** @param {number} gene */
export const unpackGene = (gene) => [gene >> 1, gene & 1];

/** @param {Json} traceData @returns {Json} */
export function substituteChromosomes(traceData) {
  if (traceData.labelled || !traceData.children[0]?.genotype) return traceData;
  /** @param {Json} individual */
  const convertIndividual = (individual) => {
    // The messy GA's first template is a plain string, which specifies every locus in order.
    const genotype = individual.genotype ?? (individual.genome && [...individual.genome.entries()]);
    return genotype
      ? { ...individual, genotype, string: individual.genome, genome: packGenotype(genotype) }
      : individual;
  };
  const adults = new Map(
    traceData.adults.map((/** @type {Json} */ individual) => [
      individual.index,
      convertIndividual(individual),
    ]),
  );
  const children = traceData.children.map((/** @type {Json} */ child) => {
    const crossed = child.crossed_genotype ?? child.genotype;
    const parents = child.parents.map((/** @type {number} */ index) => adults.get(index)?.genotype ?? []);
    const provenance = (traceData.template ? computeSpliceProvenance : computeReorderProvenance)(
      child,
      crossed,
      parents,
    );
    // Local search operates on the decoded string, after reordering.
    const applyGeneOrder = (/** @type {number[] | undefined} */ string) =>
      string &&
      packGenotype(child.genotype.map((/** @type {number[]} */ [position]) => [position, string[position]]));
    const [unreplaced, mutated, unrepaired] = [child.unreplaced, child.mutated, child.unrepaired].map(
      applyGeneOrder,
    );
    const genotype = child.genotype.map((/** @type {number[]} */ [position, value]) => [
      position,
      unreplaced || mutated || unrepaired ? child.genome[position] : value,
    ]);
    return {
      ...convertIndividual({ ...child, genotype }),
      crossed: packGenotype(crossed),
      learned: child.learned && { ...child.learned, genome: applyGeneOrder(child.learned.genome) },
      unreplaced,
      mutated,
      unrepaired,
      ...provenance,
    };
  });
  const converted = { ...traceData, labelled: true, adults: [...adults.values()], children };
  if (traceData.window.genes < traceData.sizes.genes) return converted;
  // The population's maximum chromosome length may far exceed this page's.
  const genes = Math.max(
    ...[...converted.adults, ...children].map((individual) => individual.genome?.length ?? 0),
  );
  return { ...converted, window: { ...traceData.window, genes }, sizes: { ...traceData.sizes, genes } };
}

/** Computes the source indices of a messy child's genes from its `plan`. @param {Json} child @param {Genotype} crossed @param {Genotype[]} parents */
function computeSpliceProvenance({ plan }, crossed, [own = []]) {
  const { cuts = [], side = 0, crossed: isCrossed = false } = plan.crossover ?? {};
  const headLength = (isCrossed && cuts[side]) || own.length;
  return {
    donors: crossed.map((_, index) => Number(index >= headLength)),
    sources: crossed.map((_, index) => (index < headLength ? index : cuts[1 - side] + index - headLength)),
    places: { mutation: crossed.map((_, index) => (plan.mutation?.positions.includes(index) ? -1 : index)) },
  };
}

/** Computes the source indices of a child's genes under `reorder`, whose trace is indexed by locus. @param {Json} child @param {Genotype} crossed @param {Genotype[]} parents */
function computeReorderProvenance({ donors, genotype, places }, crossed, parents) {
  const indexByPosition = (/** @type {Genotype} */ genes) =>
    new Map(genes.map(([position], index) => [position, index]));
  const [parentIndices, indicesBefore] = [parents.map(indexByPosition), indexByPosition(crossed)];
  /** @type {number[]} */
  const positions = genotype.map((/** @type {number[]} */ [position]) => position);
  return {
    donors: crossed.map(([position]) => donors[position]),
    sources: crossed.map(([position]) => parentIndices[donors[position]]?.get(position)),
    movedFrom: positions.map((position) => indicesBefore.get(position)),
    places: {
      mutation: positions.map((position, index) => (indicesBefore.get(position) === index ? index : -1)),
      ...Object.fromEntries(
        ["immigration", "local_search", "repair", "learning"]
          .filter((stage) => places[stage])
          .map((stage) => [
            stage,
            positions.map((position, index) => (places[stage][position] < 0 ? -1 : index)),
          ]),
      ),
    },
  };
}
