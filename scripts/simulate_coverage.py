"""Print the manual's table of how often clustered and bootstrap intervals cover a slope."""

import numpy as np

import slopewise as sw

RUNS = 1500
DESIGNS = {
    "15 rows": [1] * 15,
    "30 rows": [1] * 30,
    "100 rows": [1] * 100,
    "40 clusters of 12": [12] * 40,
    "10 clusters of 12": [12] * 10,
    "10 clusters of 2 to 125": [2, 3, 5, 8, 12, 18, 27, 40, 60, 125],
    "9 clusters of 10, and one of 150": [10] * 9 + [150],
}


def covers(sizes, widening, random):
    """Whether the jackknife, the sandwich and the bootstrap cover the true slope, 1."""
    g = np.repeat(np.arange(len(sizes)), sizes)
    x, e = (random.normal(size=(2, len(sizes)))[:, g] + random.normal(size=(2, len(g)))) / 2**0.5
    rows = {"x": x, "y": x + e * (1 + widening * np.abs(x)), "cluster": g if sizes[0] > 1 else None}
    jackknife, sandwich = (sw.fit(**rows, std_errors=kind) for kind in ("hc3", "hc1"))
    low, high = jackknife.bootstrap(999).select("conf_low", "conf_high").row(1)
    return 1 in jackknife.slope.interval(), 1 in sandwich.slope.interval(), low <= 1 <= high


if __name__ == "__main__":
    random = np.random.default_rng(0)
    print("| Data | Jackknife, or `hc3` | `hc1` | Bootstrap |\n|:--|--:|--:|--:|")
    for name, sizes in DESIGNS.items():
        shares = [np.mean([covers(sizes, w, random) for _ in range(RUNS)], axis=0) for w in (0, 1)]
        print(
            f"| {name} |",
            " | ".join(f"{a:.0%}; {b:.0%}" for a, b in zip(*shares, strict=True)),
            "|",
        )
