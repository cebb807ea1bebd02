benchmark_dep = dependency('benchmark', include_type: 'system', required: get_option('benchmarks'))
if not benchmark_dep.found()
  subdir_done()
endif

# Ceres's Jet and Sacado's SFad are headers. Debian keeps the latter in a folder of its own.
peers_dep = declare_dependency(
  compile_args: ['-idirafter', '/usr/include/trilinos', '-DTRILINOS_NO_CONFIG_H', '-DNDEBUG'],
  dependencies: [boost_dep, eigen_dep, xsimd_dep, openmp_dep, cpp.find_library('adolc')],
)

sources = files(
  'batch.cpp',
  'eigen.cpp',
  'hessian.cpp',
  'high_order.cpp',
  'jacobian.cpp',
  'main.cpp',
  'sparse.cpp',
  'peers/hessian_sacado.cpp',
  'peers/jacobian_ceres.cpp',
  'peers/jacobian_eigen.cpp',
  'peers/jacobian_sacado.cpp',
)

# CppAD is not in Debian. With conda-forge's, put its lib/pkgconfig on PKG_CONFIG_PATH.
cppad_dep = dependency('cppad', include_type: 'system', required: false)
if cppad_dep.found()
  sources += files('peers/taped_cppad.cpp')
endif

flag_sets = {'O2': ['-O2'], 'native': ['-O3', '-march=native']}

programs = []
foreach name, flags : flag_sets
  programs += executable(
    'compare-' + name,
    sources,
    cpp_args: [flags, '-DFLUXION_BENCH_FLAGS="@0@ @1@ @2@"'.format(cpp.get_id(), cpp.version(), ' '.join(flags))],
    dependencies: [fluxion_dep, benchmark_dep, peers_dep, cppad_dep],
    build_by_default: false,
  )
endforeach
alias_target('benchmarks', programs)
