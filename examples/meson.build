generator = executable('generate_source', 'generate_source.cpp', build_by_default: false, dependencies: fluxion_dep)
generated_dep = declare_dependency(sources: custom_target(output: 'rosenbrock.hpp', command: generator, capture: true))

# Each example checks its own result, and so is also a test.
examples = {
  'before_and_after': [],
  'bundle_adjustment': [ceres_dep],
  'cart_pole': [ipopt_dep],
  'curve_fit': [],
  'eigen_least_squares': [eigen_dep],
  'generated_code': [generated_dep],
  'gradient': [],
  'hundred_digits': [boost_dep],
  'million_observations': [eigen_dep, xsimd_dep],
  'newton': [],
  'ode_sensitivities': [boost_dep],
  'own_rule': [],
  'projected_newton': [eigen_dep, xsimd_dep],
  'sparse_newton': [eigen_dep],
  'taylor_ode_step': [],
  'train_network': [eigen_dep],
}

programs = []
foreach name, libraries : examples
  program = executable(name, name + '.cpp', build_by_default: false, dependencies: [fluxion_dep, libraries])
  if get_option('tests').enabled()
    test(name, program, suite: 'examples')
  endif
  if not is_disabler(program)
    programs += program
  endif
endforeach
alias_target('examples', programs)

if not get_option('tests').enabled()
  subdir_done()
endif

mpi_dep = dependency('mpi', language: 'cpp', include_type: 'system', required: get_option('mpi'), disabler: true)
test(
  'mpi_gradient',
  find_program('mpiexec', required: get_option('mpi'), disabler: true),
  args: ['-n', '2', executable('mpi_gradient', 'mpi_gradient.cpp', build_by_default: false, dependencies: [fluxion_dep, mpi_dep], cpp_args: '-DOMPI_SKIP_MPICXX')],
  env: {'OMPI_ALLOW_RUN_AS_ROOT': '1', 'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1', 'OMPI_MCA_rmaps_base_oversubscribe': '1', 'ASAN_OPTIONS': 'detect_leaks=0'},
  suite: 'examples',
)
