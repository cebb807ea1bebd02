"""Prints tables of compile times, the best of three rounds each."""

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
PROGRAMS = {"nested Runge-Kutta steps, a gradient": "nested_steps", "an element in Eigen, a Hessian": "element"}


def seconds(source: str) -> float:
    eigen = subprocess.check_output(["pkg-config", "--cflags", "eigen3"], text=True).split()
    command = [os.environ.get("CXX", "g++"), "-std=c++23", "-O2", f"-I{BENCH}", f"-I{BENCH.parent}/include", *eigen]
    start = time.perf_counter()
    subprocess.run([*command, "-c", "-xc++", "-", "-o", os.devnull], input=source, text=True, check=True)
    return time.perf_counter() - start


def table(title: str, other: str, rows: dict[str, list[str]]) -> None:
    print(f"\n{title}\n\n| | fluxion | {other} | ratio |\n|---|--:|--:|--:|")
    for name, sources in rows.items():
        ours, theirs = map(min, zip(*([seconds(source) for source in sources] for _ in range(3))))
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.2f} |", flush=True)


def main() -> None:
    table("Compile time at -O2, s", "Ceres Jet", {"one gradient": [*ONE_GRADIENT.values()], "the fourteen kernels": [*KERNELS.values()]})
    table(
        "Compile time of a driver at -O2, s",
        "seeded by hand",
        {name: [f'{macro}#include "compile/{file}.cpp"' for macro in ("", "#define BY_HAND\n")] for name, file in PROGRAMS.items()},
    )


if __name__ == "__main__":
    main()
