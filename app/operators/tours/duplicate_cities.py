"""Cities with equal coordinates. They would fill each other's neighbour lists, so a search merges them."""

import numpy as np

from app.core.arrays import Genomes
from app.representations.cities import Cities


def merge_duplicate_cities(cities: Cities, tours: Genomes) -> Genomes:
    """Convert `tours` to tours of `cities.distinct_cities`."""
    distinct, distinct_indices = cities.distinct_cities
    if distinct is cities:
        return tours
    is_first = np.zeros(len(cities), np.bool_)
    is_first[np.unique(distinct_indices, return_index=True)[1]] = True
    return np.asarray(distinct_indices[tours[is_first[tours]]].reshape(len(tours), -1), np.int32)


def expand_duplicate_cities(cities: Cities, tours: Genomes) -> Genomes:
    """Convert `tours` of `cities.distinct_cities` to full tours, in which duplicates are consecutive."""
    distinct, distinct_indices = cities.distinct_cities
    if distinct is cities:
        return tours
    counts, visits = np.bincount(distinct_indices), tours.ravel()
    grouped_cities = np.argsort(distinct_indices, kind="stable").astype(np.int32)
    shifts = np.cumsum(counts)[visits] - np.cumsum(counts[visits])
    positions = np.arange(len(tours) * len(cities)) + np.repeat(shifts, counts[visits])
    return np.asarray(grouped_cities[positions].reshape(len(tours), -1))
