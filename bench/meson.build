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

small = files('batch.cpp', 'jacobian.cpp', 'main.cpp', 'peers/jacobian_ceres.cpp', 'peers/jacobian_eigen.cpp', 'peers/jacobian_sacado.cpp')
most = small + files('direct.cpp', 'eigen.cpp', 'gradient.cpp', 'hessian.cpp', 'high_order.cpp', 'peers/hessian_sacado.cpp')

# CppAD is not in Debian. With conda-forge's, put its lib/pkgconfig on PKG_CONFIG_PATH.
cppad_dep = dependency('cppad', include_type: 'system', required: false)
most += [files('graph.cpp', 'peers/taped_adolc.cpp', 'sparse.cpp'), emitted_kernels]
most += cppad_dep.found() ? files('peers/taped_cppad.cpp') : []

flag_sets = {
  'native': [['-O3', '-march=native'], most + files('digits.cpp')],
  'O2': [['-O2'], most],
  'v3': [['-O2', '-march=x86-64-v3'], small],
}

programs = []
foreach name, entry : flag_sets
  if name != 'v3' or host_machine.cpu_family() == 'x86_64'
    programs += executable(
      'compare-' + name,
      entry[1],
      cpp_args: [entry[0], '-DFLUXION_BENCH_FLAGS="@0@"'.format(' '.join(entry[0]))],
      dependencies: [fluxion_dep, benchmark_dep, peers_dep, cppad_dep],
      build_by_default: false,
    )
  endif
endforeach
alias_target('benchmarks', programs)
