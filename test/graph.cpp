#include <fluxion/eigen.hpp>
#include <fluxion/graph.hpp>
#include <sstream>

#include "support/check.hpp"

using doctest::Contains;
using fluxion::Graph;
using test::near;
using Node = fluxion::Node<double>;

TEST_CASE("define by run, then sweep backwards") {
  Graph graph;
  const Node x = graph.variable(2, "x");
  const Node y = graph.variable(5, "y");
  const Node z = graph.variable(3, "z");
  const Node f = x * pow(y - z, 2);
  CHECK(f.value() == 8);
  const auto adjoints = backward(f);
  CHECK(std::array{adjoints[x], adjoints[y], adjoints[z]} == std::array{4.0, 8.0, -8.0});
  CHECK(formula(differentiate(f, z)) == "x * -(2 * (y - z))");
  CHECK(differentiate(differentiate(f, y), z).value() == -4);
  CHECK(table(f, y) ==
        "step             primal  tangent  adjoint\n"
        "x                2       0        4\n"
        "y                5       1        8\n"
        "z                3       0        -8\n"
        "t1 = y - z       2       1        8\n"
        "t2 = pow(t1, 2)  4       4        2\n"
        "t3 = x * t2      8       8        1\n");
}

TEST_CASE("define, then run") {
  Graph graph("line");
  const Node a = graph.variable(10, "A");
  const Node b = graph.variable(1, "b");
  const Node x = graph.placeholder("x");
  const Node unused = graph.placeholder("w");
  const Node y = a * x + b;
  CHECK_THROWS_WITH(static_cast<void>((y * unused).value()), "fluxion: no value was fed for x, w");
  CHECK(graph.run({y, a * x}, {{x, 10}}) == std::vector{101.0, 100.0});
  graph.set(a, 3);
  CHECK(graph.run({y}, {{x, 2}})[0] == 7);
  CHECK(backward(y)[a] == 2);
  CHECK_THROWS_WITH(graph.run({y}), "fluxion: no value was fed for x");
  CHECK_THROWS_AS(graph.set(y, 1), std::invalid_argument);
  CHECK(fluxion::Program<double>({x}, {y}).gradient(std::array{5.0}).value == 16);

  Graph other("other");
  CHECK_THROWS_WITH(y + other.variable(1, "q"),
                    R"(fluxion: nodes of two graphs, "line" and "other", are in one expression: q is of the second)");
}

TEST_CASE("a changed variable must not change a decision") {
  Graph graph;
  const Node x = graph.variable(1);
  const Node y = x > 0 ? 2 * x : -x;
  graph.set(x, -1);
  CHECK_THROWS_WITH_AS(graph.run({y}), Contains("0 < -1 is false, and was true"), fluxion::BranchChanged);
  CHECK_THROWS_AS(static_cast<void>(y.value()), fluxion::BranchChanged);
}

TEST_CASE("a descent loop may compare its loss") {
  Graph graph;
  const Node w = graph.variable(0);
  const Node loss = (w - 3) * (w - 3);
  int steps = 0;
  for (; !(loss < 1e-6); ++steps) graph.set(w, w.value() - 1e-4 * backward(loss)[w]);
  CHECK(steps == static_cast<int>(std::ceil(std::log(1e-3 / 3) / std::log(1 - 2e-4))));
  CHECK(differentiate(loss, w).value() == near(2 * (w.value() - 3)));
}

TEST_CASE("the backward rules") {
  Graph graph;
  const Node a = graph.variable(2);
  const Node b = graph.variable(7);
  CHECK(backward(3 * (a + b))[b] == 3);
  CHECK((backward(a * b)[a] == 7 && backward(a * b)[b] == 2));
  CHECK(backward(a + a + 5 * a)[a] == 7);
  CHECK(backward(max(sqrt(a - 2), b))[a] == 0);

  const Eigen::RowVector2d x(1, 2);
  const Eigen::Matrix<double, 2, 3> w{{1, 2, 3}, {4, 5, 6}};
  const Eigen::RowVector3d dy(1, -1, 3);
  const auto variable = [&](double value) { return graph.variable(value); };
  const Eigen::RowVector2<Node> x_nodes = x.unaryExpr(variable);
  const Eigen::MatrixX<Node> w_nodes = w.unaryExpr(variable);
  const auto adjoints = backward((x_nodes * w_nodes).dot(dy));
  const auto adjoint = [&](const Node& node) { return adjoints[node]; };
  CHECK((x_nodes.unaryExpr(adjoint) == dy * w.transpose()));
  CHECK((w_nodes.unaryExpr(adjoint) == x.transpose() * dy));

  std::ostringstream out;
  out << x_nodes;
  CHECK(out.str() == "1 2");
  const Eigen::VectorX<Node> solution =
      w_nodes.leftCols(2).partialPivLu().solve(Eigen::VectorX<Node>::Constant(2, a - 2));
  CHECK(backward(solution(1))[a] == near(1));
  const Eigen::MatrixX<Node> singular{{a - 2, Node(1)}, {3 * (a - 2), Node(5)}};
  CHECK(backward(singular.determinant())[a] == 2);
}

TEST_CASE("functions of arrays in sequence") {
  Graph graph;
  using Array = std::valarray<Node>;
  const auto f = fluxion::sequence(
      [](const Array& x) { return Array(cos(2 * x)); }, [](const Array& x) { return x * x; },
      [](const Array& x) { return Array(cos(5 * x)); }, [](const Array& x) { return Array(pow(x, 5)); });
  std::ostringstream out;
  out.precision(8);
  out << std::fixed << f(Array{graph.variable(2), graph.variable(4)});
  CHECK(out.str() == "-0.04415795 0.97232642");
}

TEST_CASE("a tree shows a shared node once") {
  Graph graph;
  const Node square = pow(cos(graph.variable(3, "x")), 2);
  const std::string text = tree(pow(cos(2 * square), 4) + square);
  CHECK(text.starts_with("+ = 1.0008508838138923\n  pow 4 = 0.02076574048870942"));
  CHECK(
      text.ends_with("#1 pow 2 = 0.9800851433251829\n          cos = -0.9899924966004454\n            x = 3\n  #1\n"));
}

TEST_CASE("pictures stay linear in size") {
  Graph graph;
  Node y = graph.variable(0.5);
  const Node x = y;
  for (int i = 0; i < 3000; ++i) y = i % 1000 < 500 ? sin(y) + y / 9 : cos(y);
  for (const std::string& text : {tree(y), formula(y), dot(y), table(y, x), formula(differentiate(y, x))})
    CHECK(text.size() < 150 * graph.size());
}

TEST_CASE("names stay text") {
  Graph graph;
  const Node y = graph.variable(1, "a\"] &lt; \\N\n") * graph.variable(2, "t1");
  CHECK(formula(y) == R"("a\"] &lt; \\N\012" * "t1")");
  CHECK(dot(y).find(R"([label="\"a\\\"] &amp;lt; \\\\N\\012\"\nvalue 1\ngradient 2"])") != std::string::npos);
}

TEST_CASE("explain names the first operation that is not finite, and the ties") {
  const auto f = [](const auto& x) { return x[0] + sqrt(x[1] * x[1] + x[2]) + (x[0] != 0 ? 3 * x[0] : 0); };
  const auto text = [&](const std::vector<double>& x) {
    return (std::ostringstream() << fluxion::explain(f, x)).str();
  };
  CHECK(text({1, 1, 1}) == "All values and derivatives are finite\n");
  CHECK(text({1, 1, -2}) == "The value stops being finite at sqrt(-1), from x[1] x[2]\n");
  CHECK(text({0, 0, 0}) ==
        "The derivative stops being finite at sqrt(0), from x[1] x[2]\nA tie between different derivatives: 0 == 0, "
        "from x[0]\n");

  const auto cube = [](const auto& x) { return x[1] * x[1] > 0 ? x[1] : cbrt(x[0] * x[0] * x[0]) + abs(x[2]); };
  std::vector<std::string> special;
  for (const auto& finding : fluxion::explain(cube, std::array{0.0, 0.0, 0.0}).special)
    special.push_back(finding.operation);
  std::ranges::sort(special);
  CHECK(special == std::vector<std::string>{"0 < 0", "abs(0)", "cbrt(0)"});
}
