// Calls ViennaCL as an application would, so that its kernels are instantiated. USE_<FAMILY> chooses which.
#define VIENNACL_WITH_CUDA
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/coordinate_matrix.hpp>
#include <viennacl/linalg/bicgstab.hpp>
#include <viennacl/linalg/bisect_gpu.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/direct_solve.hpp>
#include <viennacl/linalg/gmres.hpp>
#include <viennacl/linalg/maxmin.hpp>
#include <viennacl/linalg/norm_2.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>

using namespace viennacl::linalg;
using Vector = viennacl::vector<float>;
using Dense = viennacl::matrix<float>;
using Compressed = viennacl::compressed_matrix<float>;
using Coordinates = viennacl::coordinate_matrix<float>;

#ifdef USE_BISECT
void eigenvalues(const std::vector<float> &diagonal, const std::vector<float> &above, std::vector<float> &values) {
  bisect(diagonal, above, values);
}
#endif

#ifdef USE_ITERATIVE
void iterate(const Compressed &rows, const Coordinates &entries, Vector &x) {
  x = solve(rows, x, cg_tag());
  x = solve(entries, x, cg_tag());
  x = solve(rows, x, bicgstab_tag());
  x = solve(entries, x, bicgstab_tag());
  x = solve(rows, x, gmres_tag());
}
#endif

#ifdef USE_SPARSE
void sparse(const Compressed &rows, const Coordinates &entries, Vector &x, Vector &y) {
  y = prod(rows, x);
  x = prod(entries, y);
  inplace_solve(rows, x, unit_lower_tag());
  inplace_solve(rows, x, upper_tag());
  inplace_solve(trans(rows), x, unit_lower_tag());
  inplace_solve(trans(rows), x, upper_tag());
}
#endif

#ifdef USE_DENSE
float dense(const Dense &a, const Dense &b, Dense &c, Vector &x, Vector &y) {
  c = prod(a, b);
  y = prod(c, x);
  inclusive_scan(y, x);
  float length = norm_2(x), largest = viennacl::linalg::max(y), product = inner_prod(x, y);
  return length + largest + product + index_norm_inf(x);
}
#endif
