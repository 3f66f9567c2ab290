"""Positions as points in space, so that the date line and the poles are nothing special."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

EARTH_RADIUS_KM = 6371.0

Points = NDArray[np.float64]


def points_of(positions: ArrayLike) -> Points:
    """Rows of (latitude, longitude) become rows of (x, y, z) in km. NaN stays NaN."""
    latitude, longitude = np.radians(np.asarray(positions, float).reshape(-1, 2)).T
    ring = np.cos(latitude)
    axes = ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)
    return EARTH_RADIUS_KM * np.stack(axes, axis=1)


def kilometres(first: Points, second: Points) -> NDArray[np.float64]:
    """In a straight line, which up to 3,000 km is within 1% of the way over the ground."""
    return np.linalg.norm(first - second, axis=-1)
