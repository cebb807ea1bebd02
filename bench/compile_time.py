"""Prints a table of compile times against Ceres, the best of three rounds each."""

import os
import subprocess
import time
from pathlib import Path

BENCH = Path(__file__).parent
ONE_GRADIENT = {
    "fluxion": """#include <fluxion/fluxion.hpp>
        double slope(double a, double b) {
          return fluxion::gradient([](const auto& x) { return x[0] * sin(x[1]); }, std::array{a, b}).gradient[1];
        }""",
    "Ceres Jet": """#include <ceres/jet.h>
        double slope(double a, double b) { return (ceres::Jet<double, 2>(a, 0) * sin(ceres::Jet<double, 2>(b, 1))).v[1]; }""",
}
KERNELS = {"fluxion": '#include "jacobian.cpp"', "Ceres Jet": """#include "jacobian.hpp"
        #include "peers/ceres.hpp"
        const bench::Entries entries(bench::enter_peer_jacobians<bench::Ceres>);"""}


def seconds(source: str) -> float:
    eigen = subprocess.check_output(["pkg-config", "--cflags", "eigen3"], text=True).split()
    command = [os.environ.get("CXX", "g++"), "-std=c++20", "-O2", f"-I{BENCH}", f"-I{BENCH.parent}/include", *eigen]
    start = time.perf_counter()
    subprocess.run([*command, "-c", "-xc++", "-", "-o", os.devnull], input=source, text=True, check=True)
    return time.perf_counter() - start


def main() -> None:
    print("\nCompile time at -O2, s\n\n| | fluxion | Ceres Jet | ratio |\n|---|--:|--:|--:|")
    for name, sources in (("one gradient", ONE_GRADIENT), ("the eleven kernels", KERNELS)):
        ours, theirs = map(min, zip(*([seconds(source) for source in sources.values()] for _ in range(3))))
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()
