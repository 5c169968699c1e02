// Usage: headers TASK FILE ROWS COLUMNS. Prints one figure of the result, and the seconds it took.
#include <chrono>
#include <covey/covey.hpp>
#include <cstdio>
#include <fstream>
#include <string>

int main(int, char** arguments) {
  const std::string task = arguments[1];
  covey::Matrix<double> X(std::stol(arguments[3]), std::stol(arguments[4]));
  std::ifstream(arguments[2], std::ios::binary)
      .read(reinterpret_cast<char*>(X.row(0)), X.rows * X.cols * sizeof(double));
  const auto run = [&] {
    if (task == "pdist") return covey::pdist(X.view()).back();
    if (task == "ward") return covey::linkage(X.view()).linkage.row(X.rows - 2)[2];
    return covey::kmeans(X.view(), 100).sse;
  };
  run();
  const auto start = std::chrono::steady_clock::now();
  const double figure = run();
  std::printf("%.17g %g\n", figure,
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
