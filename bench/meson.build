benchmark_dep = dependency('benchmark', include_type: 'system', required: get_option('benchmarks'))
if not benchmark_dep.found()
  subdir_done()
endif

# Ceres's Jet and Sacado's SFad are headers. Debian keeps the latter in a folder of its own.
peers_dep = declare_dependency(
  compile_args: ['-idirafter', '/usr/include/trilinos', '-DTRILINOS_NO_CONFIG_H', '-DNDEBUG', cpp.get_supported_arguments('-Wno-maybe-uninitialized', '-Wno-uninitialized')],
  dependencies: [boost_dep, eigen_dep, xsimd_dep, openmp_dep, cpp.find_library('adolc')],
)

make_kernels = executable('make_kernels', 'make_kernels.cpp', dependencies: fluxion_dep, build_by_default: false, override_options: ['optimization=0'])
emitted_kernels = custom_target(output: 'emitted_kernels.hpp', command: make_kernels, capture: true)

sources = files(
  'batch.cpp', 'digits.cpp', 'direct.cpp', 'eigen.cpp', 'gradient.cpp', 'graph.cpp', 'hessian.cpp', 'high_order.cpp',
  'jacobian.cpp', 'main.cpp', 'odeint.cpp', 'sizes.cpp', 'sparse.cpp', 'peers/hessian_sacado.cpp',
  'peers/jacobian_ceres.cpp', 'peers/jacobian_eigen.cpp', 'peers/jacobian_sacado.cpp', 'peers/taped_adolc.cpp',
)

# CppAD is not in Debian. With conda-forge's, put its lib/pkgconfig on PKG_CONFIG_PATH.
cppad_dep = dependency('cppad', include_type: 'system', required: false)
sources += cppad_dep.found() ? files('peers/taped_cppad.cpp') : []

executable(
  'contest',
  [sources, emitted_kernels],
  cpp_args: get_option('bench_flags').split(),
  dependencies: [fluxion_dep, benchmark_dep, peers_dep, cppad_dep],
  build_by_default: false,
)
