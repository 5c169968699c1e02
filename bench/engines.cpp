// Usage: engines FILE. Times each linkage engine beside the next best, on an input for which
// hierarchy/plan.hpp chooses it, and prints a Markdown table. FILE holds one row of numbers to a
// line, and each input is a block of its leading rows and columns. Most need no more than 10,000
// rows of 64 columns; one that the file is too small for is left out, with a note.
//
//   c++ -std=c++20 -O3 -march=native -pthread -I INCLUDE bench/engines.cpp -o engines
#include <chrono>
#include <covey/core/random.hpp>
#include <covey/hierarchy/linkage.hpp>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>

using namespace covey;
using namespace covey::detail;

namespace {

enum class Input { euclidean, unequal_lengths, cityblock, stored };

struct Case {
  Engine engine, next_best;
  LinkageMethod method;
  Index rows, columns;
  Input input = Input::euclidean;
  bool without_handover = false;  // for the next best
};

std::vector<Case> cases() {
  using enum Engine;
  using enum LinkageMethod;
  const auto pair = [](Engine engine, Engine next_best, LinkageMethod method, Index rows,
                       Index columns, Input input = Input::euclidean) {
    return Case{.engine = engine,
                .next_best = next_best,
                .method = method,
                .rows = rows,
                .columns = columns,
                .input = input};
  };
  // Where a few short rows are the nearest to most others, each merge sends many searching again,
  // which is what starts the handover.
  const auto handover = [&](Index rows, Index columns) {
    Case job = pair(ward_rounds, ward_rounds, ward, rows, columns, Input::unequal_lengths);
    job.without_handover = true;
    return job;
  };
  return {pair(prim_on_points, boruvka_on_tree, single, 300, 2),
          pair(prim_on_points, prim, single, 2000, 16),
          pair(prim, boruvka, single, 4000, 16, Input::cityblock),
          pair(boruvka_on_tree, prim_on_points, single, 10'000, 3),
          pair(boruvka_on_tree, prim_on_points, single, 10'000, 64),
          pair(boruvka_on_matrix, prim_on_points, single, 600, 64),
          pair(boruvka_on_matrix, boruvka_on_tree, single, 3000, 384),
          pair(boruvka, prim, single, 4000, 16, Input::stored),
          pair(boruvka, prim, single, 11'000, 384, Input::cityblock),
          pair(ward_chain, matrix_greedy, ward, 150, 4),
          pair(ward_chain, ward_rounds, ward, 600, 8),
          pair(ward_rounds, greedy_on_tree, ward, 10'000, 3),
          pair(ward_rounds, matrix_rounds, ward, 8000, 16),
          handover(4000, 64),
          handover(4000, 384),
          pair(greedy_on_tree, matrix_greedy, centroid, 5000, 3),
          pair(greedy_on_tree, matrix_greedy, centroid, 5000, 16),
          pair(tree_then_matrix, matrix_rounds, average, 8000, 2),
          pair(tree_then_matrix, matrix_rounds, complete, 8000, 8),
          pair(matrix_greedy, matrix_rounds, average, 300, 16),
          pair(matrix_greedy, ward_rounds, ward, 600, 64),
          pair(matrix_rounds, matrix_greedy, average, 5000, 16)};
}

const char* name_of(Engine engine) {
  constexpr const char* names[] = {"prim_on_points",    "prim",           "boruvka_on_tree",
                                   "boruvka_on_matrix", "boruvka",        "ward_chain",
                                   "ward_rounds",       "greedy_on_tree", "tree_then_matrix",
                                   "matrix_greedy",     "matrix_rounds"};
  static_assert(std::size(names) == int(Engine::matrix_rounds) + 1);
  return names[int(engine)];
}

std::string input_of(const Case& job) {
  constexpr const char* methods[] = {"single",   "complete", "average", "weighted",
                                     "centroid", "median",   "ward",    "genie"};
  const char* method = methods[int(job.method)];
  if (job.input == Input::stored) return text_of(method, ", a matrix of ", job.rows, " items");
  const std::string block = text_of(method, ", ", job.rows, " x ", job.columns);
  if (job.input == Input::unequal_lengths) return block + ", log-normal lengths";
  return job.input == Input::cityblock ? block + ", cityblock" : block;
}

Matrix<double> read_rows(const char* path) {
  std::ifstream file(path);
  require(file.is_open(), "cannot open ", path);
  Matrix<double> X;
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    std::vector<double> row;
    for (double value; fields >> value;) row.push_back(value);
    require(fields.eof(), "row ", X.rows, " of ", path, " has a field that is no number");
    if (row.empty()) continue;
    if (X.rows == 0) X.cols = std::ssize(row);
    require(std::ssize(row) == X.cols, "row ", X.rows, " of ", path, " has ", row.size(),
            " values, not ", X.cols);
    X.append(row.data());
  }
  return X;
}

Matrix<double> leading_block(const Matrix<double>& all, Index rows, Index columns) {
  Matrix<double> block(0, columns);
  for (Index i = 0; i < rows; ++i) block.append(all.row(i));
  return block;
}

void vary_lengths(Matrix<double>& X) {
  Random random(0);
  for (Index i = 0; i < X.rows; ++i) {
    const double factor = std::exp(0.3 * random.normal());
    for (Index j = 0; j < X.cols; ++j) X.row(i)[j] *= factor;
  }
}

/// The best of the runs that start within a fixed time: many of a quick engine, one of a slow one.
double seconds(const Distances<double>& distances, const Items& items, LinkageMethod method,
               Engine engine, const Thresholds& limits) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::milliseconds(300);
  double best = infinity<double>;
  do {
    const auto start = Clock::now();
    const Context context;  // a call pays for starting its own threads
    Linker<double>(distances, items, method, limits, context).run(engine);
    best = std::min(best, std::chrono::duration<double>(Clock::now() - start).count());
  } while (Clock::now() < deadline);
  return best;
}

void compare(const Case& job, const Distances<double>& distances) {
  const Items items = distinct_items(distances, {}, Context{});
  const Engine planned = plan(problem_of(distances, items.size(), job.method));
  if (planned != job.engine) {
    std::fprintf(stderr, "left out %s: the plan is %s, not %s\n", input_of(job).c_str(),
                 name_of(planned), name_of(job.engine));
    return;
  }
  Thresholds other_limits;
  if (job.without_handover) other_limits.handover_clusters = 0;
  const double own = seconds(distances, items, job.method, job.engine, {});
  const double other = seconds(distances, items, job.method, job.next_best, other_limits);
  std::printf("| `%s`%s | %s | %.*f ms | `%s`%s | %.2f |\n", name_of(job.engine),
              job.without_handover ? ", with the handover" : "", input_of(job).c_str(),
              own < 0.01 ? 2 : 0, 1e3 * own, name_of(job.next_best),
              job.without_handover ? ", without it" : "", other / own);
  std::fflush(stdout);
}

void run(const Case& job, const Matrix<double>& all) {
  if (job.rows > all.rows || job.columns > all.cols) {
    std::fprintf(stderr, "left out %s: the file is too small\n", input_of(job).c_str());
    return;
  }
  const Context context;
  Matrix<double> X = leading_block(all, job.rows, job.columns);
  if (job.input == Input::unequal_lengths) vary_lengths(X);
  if (job.input == Input::stored) {
    const Buffer<double> condensed = pdist(X.view());
    return compare(job, StoredDistances<double>(condensed, context));
  }
  const MetricKind kind =
      job.input == Input::cityblock ? MetricKind::cityblock : MetricKind::euclidean;
  compare(job, ObservedDistances<double>(X.view(), {.kind = kind}, context));
}

}  // namespace

int main(int count, char** arguments) try {
  require(count == 2, "usage: engines FILE");
  const Matrix<double> all = read_rows(arguments[1]);
  std::puts("| Engine | Input | Time | Next best | Times slower |\n|---|---|---:|---|---:|");
  for (const Case& job : cases()) run(job, all);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
