if not cpp.has_header('doctest/doctest.h', required: get_option('tests'))
  subdir_done()
endif

doctest_dep = declare_dependency(
  link_whole: static_library('doctest_main', 'support/main.cpp', override_options: ['optimization=0'], build_by_default: false),
  compile_args: ['-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS', '-DTEST_DATA="@0@/data"'.format(meson.current_source_dir())],
  dependencies: [fluxion_dep, dependency('threads')],
)
exact_dep = declare_dependency(dependencies: [boost_dep, mpfr_dep])
quadmath_dep = cpp.get_id() == 'gcc' ? cpp.find_library('quadmath', required: false, disabler: true) : disabler()

# Zero folding and the drivers' optimistic pass matter only when optimising. The rest builds faster without.
optimised = ['optimization=2']
unoptimised = ['optimization=0']

make_emitted = executable('make_emitted', 'make_emitted.cpp', build_by_default: false, dependencies: fluxion_dep, cpp_args: '-DDOCTEST_CONFIG_DISABLE', override_options: unoptimised)
emitted_dep = declare_dependency(sources: custom_target(output: 'emitted.hpp', command: make_emitted, capture: true))

# name: [sources, libraries, options, compiler arguments]
tests = {
  'core': [['arithmetic.cpp', 'drivers.cpp', 'functions.cpp', 'nesting.cpp', 'text.cpp'], [], optimised, []],
  'tools': [['complex.cpp', 'opaque_code.cpp'], [], unoptimised, []],
  'without_simd': [['arithmetic.cpp'], [], unoptimised, ['-DFLUXION_NO_SIMD']],
  'second_order': [['second_order.cpp'], [], optimised, []],
  'wide_chunks': [['wide_chunks.cpp'], [], unoptimised, []],
  'graph': [['graph.cpp'], [eigen_dep], unoptimised, []],
  'program': [['program.cpp'], [emitted_dep], unoptimised, []],
  'sparse': [['sparse.cpp'], [], unoptimised, []],
  'taylor': [['taylor.cpp'], [exact_dep], unoptimised, []],
  'batch': [['batch.cpp'], [boost_dep, xsimd_dep, openmp_dep], optimised, []],
  'batch_paths': [['batch_paths.cpp'], [xsimd_dep], unoptimised, []],
  'lane_rules': [['lane_rules.cpp'], [xsimd_dep], unoptimised, []],
  'lane_rules_of_xsimd': [['lane_rules.cpp'], [xsimd_dep], unoptimised, ['-DFLUXION_NO_LIBMVEC']],
  'allocation': [['allocation.cpp'], [xsimd_dep], optimised, []],
  'elementary_rules': [['elementary_rules.cpp'], [exact_dep], unoptimised, []],
  'special_rules': [['special_rules.cpp'], [exact_dep], unoptimised, []],
  'higher_order_rules': [['higher_order_rules.cpp'], [boost_dep], unoptimised, []],
  'multiprecision': [['multiprecision.cpp'], [exact_dep], unoptimised, []],
  'boost_math': [['boost_math.cpp'], [boost_dep], unoptimised, []],
  'std_overloads': [['std_overloads.cpp'], [boost_dep], unoptimised, []],
  'odeint': [['odeint.cpp'], [boost_dep, eigen_dep], unoptimised, []],
  'eigen': [['eigen_dense.cpp', 'eigen_first_order.cpp', 'eigen_sparse.cpp'], [eigen_dep], unoptimised, []],
  'eigen_other_numbers': [['eigen_other_numbers.cpp'], [eigen_dep, xsimd_dep], unoptimised, []],
  'eigen_multiprecision': [['eigen_multiprecision.cpp'], [eigen_dep, exact_dep], unoptimised, []],
  'interop_multiprecision': [['interop_multiprecision.cpp'], [exact_dep], unoptimised, []],
  'float128': [['float128.cpp'], [exact_dep, quadmath_dep], unoptimised, []],
}

foreach name, entry : tests
  program = executable(
    name + '_test',
    entry[0], build_by_default: false,
    dependencies: [doctest_dep, entry[1]],
    override_options: entry[2],
    cpp_args: entry[3],
  )
  test(name, program, timeout: 300)
endforeach

compile = [cpp.cmd_array(), '-std=gnu++20', '-I' + meson.project_source_root() / 'include']

if not is_disabler(eigen_dep)
  compile += '-I' + eigen_dep.get_variable('prefix') / 'include/eigen3'
endif

rejected = {'core': [], 'special': [boost_dep], 'interop': [boost_dep, eigen_dep]}
foreach name, libraries : rejected
  program = executable('accepted_' + name, 'rejected' / name + '.cpp', build_by_default: false, dependencies: [fluxion_dep, libraries], override_options: unoptimised)
  test('rejected_' + name, python, args: [files('rejected/check.py', 'rejected' / name + '.cpp'), compile], depends: program, timeout: 120)
endforeach

# Every C++ snippet of the manual is compiled, run, and held to the output shown for it.
snippets = custom_target(
  input: 'snippets.py',
  output: 'snippets.cpp',
  depfile: 'snippets.d',
  command: [python, '@INPUT0@', meson.project_source_root(), '@OUTPUT@', '@DEPFILE@'],
)
test('manual', executable('manual_test', snippets, build_by_default: false, dependencies: [doctest_dep, boost_dep, eigen_dep, xsimd_dep], override_options: unoptimised, cpp_args: '-w'))
