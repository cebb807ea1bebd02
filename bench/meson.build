benchmark_dep = dependency('benchmark', include_type: 'system', required: get_option('benchmarks'))
if not benchmark_dep.found()
  subdir_done()
endif

# Ceres's Jet and Sacado's SFad are headers. Debian keeps the latter in a folder of its own.
peers_dep = declare_dependency(
  compile_args: ['-idirafter', '/usr/include/trilinos', '-DTRILINOS_NO_CONFIG_H', '-DNDEBUG'],
  dependencies: [boost_dep, eigen_dep],
)

sources = files(
  'jacobian.cpp',
  'main.cpp',
  'peers/jacobian_ceres.cpp',
  'peers/jacobian_eigen.cpp',
  'peers/jacobian_sacado.cpp',
)

flag_sets = {'O2': ['-O2'], 'native': ['-O3', '-march=native']}

programs = []
foreach name, flags : flag_sets
  programs += executable(
    'compare-' + name,
    sources,
    cpp_args: [flags, '-DFLUXION_BENCH_FLAGS="@0@ @1@ @2@"'.format(cpp.get_id(), cpp.version(), ' '.join(flags))],
    dependencies: [fluxion_dep, benchmark_dep, peers_dep],
    build_by_default: false,
  )
endforeach
alias_target('benchmarks', programs)
