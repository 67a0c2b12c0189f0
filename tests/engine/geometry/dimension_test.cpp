#include "engine/geometry/dimension.hpp"

#include <numbers>

#include "kernels/gram/eigen.hpp"
#include "kernels/gram/tridiagonal_form.hpp"
#include "tests/support/float64_rank.hpp"
#include "tests/support/test.hpp"

namespace slender::test {
namespace {

TEST_CASE("TwoNN of the squares on a line, with and without repeats") {
  std::vector<float> values;
  for (int i = 0; i < 13; ++i)
    values.insert(values.end(), {static_cast<float>(i % 10 * (i % 10)), 0});
  const Dimension found(Tensor::from(test_device(), {13, 2}, values));
  CHECK(found.duplicates == 3);
  CHECK(std::abs(found.two_nn->fit() - 2.708600) < 1e-6);
}

TEST_CASE("too few distinct rows give no estimate, and say why") {
  const Dimension found(Tensor::full(test_device(), {9, 4}, 3));
  CHECK((std::isnan(found.two_nn->fit()) && std::isnan(found.mle) &&
         std::isnan(found.two_nn_deviation)));
  CHECK(found.obstacle == Obstacle::too_few_rows);
  CHECK((found.spectra->centred.effective_rank() == 1 && found.spectra->pc_id() == 1));
}

// The estimators run on the host, so a second device would add nothing but time.
template <class Point>
Dimension dimension_of_sample(int columns, Point point, const DimensionOptions& options = {}) {
  HostRandom random(1, Purpose::other);
  std::vector<double> values;
  for (int row = 0; row < 3'000; ++row)
    std::ranges::copy(point(random), std::back_inserter(values));
  return Dimension(Tensor::from(Device::cpu(2), {3'000, columns}, values), options);
}

void check_recovers(const Dimension& found, double dimension) {
  for (const double estimate :
       {found.two_nn->fit(), found.two_nn->likelihood(), found.mle, found.gride.at(2).dimension}) {
    CHECK(std::abs(estimate / dimension - 1) < 0.1);
  }
  CHECK((found.two_nn_deviation > 0 && found.two_nn_deviation < 0.05 * dimension));
}

TEST_CASE("cubes, spheres and a Swiss roll give their known dimensions", "[cpu]") {
  for (const int dimension : {1, 3, 5}) {
    check_recovers(dimension_of_sample(dimension,
                                       [&](HostRandom& random) {
                                         std::vector<double> point(dimension);
                                         for (double& value : point)
                                           value = random.uniform() + 0x1p-24 * random.uniform();
                                         return point;
                                       }),
                   dimension);
    check_recovers(dimension_of_sample(dimension + 1,
                                       [&](HostRandom& random) {
                                         std::vector<double> point(dimension + 1);
                                         double norm = 0;
                                         for (double& value : point)
                                           norm = std::hypot(norm, value = random.normal());
                                         for (double& value : point) value /= norm;
                                         return point;
                                       }),
                   dimension);
  }

  const Dimension roll = dimension_of_sample(
      3,
      [](HostRandom& random) {
        const double angle = 1.5 * std::numbers::pi * (1 + 2 * random.uniform());
        return std::vector{angle * std::cos(angle), 21.0 * random.uniform(),
                           angle * std::sin(angle)};
      },
      {.scales = true});
  check_recovers(roll, 2);
  CHECK(roll.decimation.at(0).dimension == roll.two_nn->fit());
  CHECK(std::abs(roll.decimation.at(9).dimension - 2) < 0.2);
  CHECK(std::abs(roll.gaussian_control.at(0).dimension - 3) < 0.3);
}

TEST_CASE("a subsample gives the same from the lists as from a new search") {
  const Tensor x = Array::normal({60, 4}, 1).on(test_device());
  const NeighbourTable table(x, distinct_rows(x), 20);
  for (const int size : {54, 6}) {
    std::vector<std::int32_t> points = HostRandom(0, Purpose::other).permutation(60);
    points.resize(size);
    CHECK(TwoNn(table.within(points, 2)).log_ratios ==
          TwoNn(NeighbourTable(x, points, 2)).log_ratios);
  }
}

TEST_CASE("the tridiagonal form has Eigen's eigenvalues, with and without its first row") {
  const Cpu cpu(3);
  for (const int side : {2, 3, 33, 34, 35, 97, 330}) {
    const Array x = Array::normal({side, side}, side, 0, 1e30);
    std::vector<double> inner;
    for (Index at = side; at < x.count(); ++at) {
      if (at % side != 0) inner.push_back(x[at]);
    }
    const auto error = [](const std::vector<double>& found, const std::vector<double>& expected) {
      const Shape shape{static_cast<int>(expected.size())};
      return relative_error(Array{shape, found}, Array{shape, expected});
    };
    const std::vector<double> of_whole = kernels::symmetric_eigenvalues(x.values, side);
    const std::vector<double> of_inner = kernels::symmetric_eigenvalues(inner, side - 1);
    for (const int most_in_one_stage : {0, side}) {
      kernels::TridiagonalForm form(cpu, x.values, side, most_in_one_stage);
      CHECK(error(form.eigenvalues(cpu), of_whole) < 1e-13);
      form.drop_first_row_and_column();
      CHECK(error(form.eigenvalues(cpu), of_inner) < 1e-13);
    }
  }
}

TEST_CASE("bisection finds repeated eigenvalues, and those that make a pivot zero") {
  const Cpu cpu(1);
  kernels::TridiagonalForm form(cpu, {0}, 1);
  CHECK(form.eigenvalues(cpu) == std::vector{0.0});
  form.diagonal = {-0.0, 0, 0.5, 0, 0.5, -0.5};
  form.below = {1, 0, 0, 0, 0};
  const Array expected{{6}, {1, 0.5, 0.5, 0, -0.5, -1}};
  CHECK(relative_error(Array{{6}, form.eigenvalues(cpu)}, expected) < 1e-15);
  form.below[2] = NAN;
  CHECK_THROWS(form.eigenvalues(cpu));
}

TEST_CASE("rounding makes neither repeats nor ties of points that are merely far from the origin") {
  const Tensor x = Array::normal({300, 5}, 1, 1e4).on(test_device());
  const Dimension found(x, {.subsamples = 0});
  CHECK(found.duplicates == 0);
  CHECK(found.two_nn_fit == TwoNn(NeighbourTable(x, distinct_rows(x), 2)).fit());
}

TEST_CASE("the spectral measures of a known spectrum") {
  // The columns are orthogonal, with lengths 3 and 4 times root 2, and the second has a mean of 2.
  const Spectra found(Tensor::from<float>(test_device(), {4, 2}, {3, 2, -3, 2, 0, 6, 0, -2}));
  CHECK(std::abs(found.centred.participation_ratio() - 25.0 * 25 / (81 + 256)) < 1e-12);
  CHECK(std::abs(found.centred.stable_rank() - 25.0 / 16) < 1e-12);
  CHECK((found.pc_id() == 2 && found.centred.components_for(0.6) == 1));
  CHECK(std::abs(found.uncentred.singular[0] - std::sqrt(48.0)) < 1e-12);
}

TEST_CASE("tall and wide spectra are a float64 SVD's, centred, standardised or raw") {
  for (const Shape& shape :
       {Shape{600, 9}, Shape{7, 40}, Shape{110, 100}, Shape{66, 90}, Shape{64, 300}}) {
    Array x = Array::normal(shape, 1, 5);
    for (Index at = 0; at < x.count(); at += shape[1]) x[at] = 100 * x[at + 1];
    const Tensor tensor = x.on(test_device());
    const Spectra found(tensor);
    const auto near = [](double value, const Array& matrix) {
      return std::abs(value / Float64Rank(matrix).value - 1) < 1e-5;
    };
    const Tensor centred = tensor - mean(tensor, 0);
    CHECK(near(found.centred.effective_rank(), Array::of(tensor)));
    CHECK(near(found.standardised.effective_rank(),
               Array::of(centred / sqrt(sum(square(centred), 0)))));
    // With its mirror image added, a matrix has no mean to remove.
    Array mirrored = Array::of(tensor);
    mirrored.shape[0] *= 2;
    for (const double value : Array::of(tensor).values) mirrored.values.push_back(-value);
    CHECK(near(found.rank_me(), mirrored));
    CHECK(near(Spectrum::of(tensor).effective_rank(), Array::of(tensor)));
    CHECK(near(Spectrum::of(tensor, /*centre=*/false).effective_rank(), mirrored));

    const PrincipalComponents components(tensor);
    const Tensor scores = components.project(tensor, std::min(shape[0], shape[1]));
    CHECK(relative_error(components.reconstruct(scores), Array::of(tensor)) < 1e-4);
    CHECK(std::abs(std::sqrt(sum(square(components.project(tensor, 1))).item()) /
                       found.centred.singular[0] -
                   1) < 1e-5);
  }
}

}  // namespace
}  // namespace slender::test
