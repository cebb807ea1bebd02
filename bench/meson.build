benchmark_dep = dependency('benchmark', include_type: 'system', required: get_option('benchmarks'))
if not benchmark_dep.found()
  subdir_done()
endif

# Ceres's Jet and Sacado's SFad are headers. Debian keeps the latter in a folder of its own.
peers_dep = declare_dependency(
  compile_args: ['-idirafter', '/usr/include/trilinos', '-DTRILINOS_NO_CONFIG_H', '-DNDEBUG', cpp.get_supported_arguments('-Wno-maybe-uninitialized', '-Wno-uninitialized')],
  dependencies: [boost_dep, eigen_dep, xsimd_dep, openmp_dep, ceres_dep, cpp.find_library('adolc')],
)

make_kernels = executable('make_kernels', 'make_kernels.cpp', dependencies: fluxion_dep, build_by_default: false, override_options: ['optimization=0'])
emitted_kernels = custom_target(output: 'emitted_kernels.hpp', command: make_kernels, capture: true)

sources = files(
  'batch.cpp', 'cost_function.cpp', 'digits.cpp', 'direct.cpp', 'eigen.cpp', 'gradient.cpp', 'graph.cpp', 'hessian.cpp', 'high_order.cpp',
  'jacobian.cpp', 'main.cpp', 'matrices.cpp', 'odeint.cpp', 'optimisation.cpp', 'program.cpp', 'sizes.cpp', 'sparse.cpp', 'peers/hessian_sacado.cpp',
  'peers/jacobian_ceres.cpp', 'peers/jacobian_eigen.cpp', 'peers/jacobian_sacado.cpp', 'peers/taped_adolc.cpp',
)

# Adept, CasADi and CppAD are not in Debian. `./run bench` gets them from conda-forge.
conda = get_option('peers')
conda_dep = []
if conda != ''
  sources += files('peers/sparse_casadi.cpp', 'peers/taped_adept.cpp', 'peers/taped_cppad.cpp')
  conda_dep = declare_dependency(
    compile_args: ['-idirafter', conda / 'include'],
    link_args: [conda / 'lib/libadept.so', conda / 'lib/libcasadi.so', conda / 'lib/libcppad_lib.so', '-Wl,--allow-shlib-undefined', '-Wl,-rpath,' + conda / 'lib'],
  )
endif

executable(
  'contest',
  [sources, emitted_kernels],
  cpp_args: get_option('bench_flags').split(),
  dependencies: [fluxion_dep, benchmark_dep, peers_dep, conda_dep],
  build_by_default: false,
)
