# Meson would cache a failed has_header for good, so there is no check: without doctest, the tests do not compile.
doctest_dep = declare_dependency(
  link_whole: static_library('doctest_main', 'support/main.cpp', override_options: ['optimization=0'], build_by_default: false),
  compile_args: ['-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS', '-DTEST_DATA="@0@/data"'.format(meson.current_source_dir())],
  dependencies: [fluxion_dep, dependency('threads')],
)
exact_dep = declare_dependency(dependencies: [boost_dep, mpfr_dep])
quadmath_dep = cpp.get_id() == 'gcc' ? cpp.find_library('quadmath', required: false, disabler: true) : disabler()

# Zero folding and forced inlining exist only when optimising. The rest builds faster without, as does all but the core
# under sanitizers.
unoptimised = ['optimization=0']
optimised = ['optimization=2']
optimised_if_quick = get_option('b_sanitize') == 'none' ? optimised : unoptimised

make_emitted = executable('make_emitted', 'make_emitted.cpp', build_by_default: false, dependencies: [fluxion_dep, boost_dep], cpp_args: '-DDOCTEST_CONFIG_DISABLE', override_options: unoptimised)
emitted_dep = declare_dependency(sources: custom_target(output: 'emitted.hpp', command: make_emitted, capture: true))

# The files of one program share a precompiled header.
tests = {
  'core': {'files': ['arithmetic', 'drivers', 'functions', 'nesting', 'second_order', 'text'], 'pch': 'core', 'options': optimised},
  'tools': {'files': ['buffers', 'complex', 'opaque_code', 'program', 'repeated_calls', 'sparse', 'tape'], 'pch': 'core', 'libraries': [emitted_dep]},
  'accuracy': {'files': ['elementary_rules', 'taylor'], 'libraries': [exact_dep], 'options': optimised_if_quick},
  'digits': {'files': ['interop_multiprecision', 'multiprecision'], 'pch': 'digits', 'libraries': [exact_dep]},
  'special': {'files': ['boost_math', 'higher_order_rules', 'special_rules'], 'libraries': [exact_dep]},
  'eigen': {'files': ['eigen_dense', 'eigen_first_order', 'eigen_other_numbers', 'eigen_sparse', 'eigen_tape', 'graph', 'odeint', 'own_names'], 'pch': 'eigen', 'libraries': [boost_dep, eigen_dep, xsimd_dep]},
  'eigen_optimised': {'libraries': [eigen_dep], 'options': optimised_if_quick},
  'eigen_multiprecision': {'libraries': [eigen_dep, exact_dep]},
  'batch': {'libraries': [boost_dep, xsimd_dep, openmp_dep], 'options': optimised},
  'threads': {'libraries': [exact_dep, xsimd_dep, openmp_dep]},
  'lanes': {'files': ['batch_paths', 'lane_rules'], 'libraries': [xsimd_dep]},
  'special_points': {'files': ['planted_shortcuts', 'special_points']},
  'large_problems': {'libraries': [xsimd_dep, openmp_dep]},
  'solvers': {'libraries': [ceres_dep, ipopt_dep]},
  'machine_code': {'libraries': [xsimd_dep]},
  'one_answer': {'libraries': [xsimd_dep]},
  'allocation': {'libraries': [xsimd_dep], 'options': optimised},
  'std_overloads': {'libraries': [boost_dep]},
  'float128': {'libraries': [exact_dep, quadmath_dep], 'flags': ['-std=gnu++23']},
  'without_simd': {'files': ['arithmetic', 'lane_rules'], 'libraries': [xsimd_dep], 'flags': ['-DFLUXION_NO_SIMD', '-DFLUXION_NO_LIBMVEC', '-DFLUXION_NO_XBYAK']},
  'traps': {'options': optimised_if_quick, 'flags': ['-ftrapping-math']},
  'fast_math': {'files': ['builds/fast_math'], 'options': optimised, 'flags': ['-ffast-math', cpp.get_supported_arguments('-Wno-nan-infinity-disabled')]},
}

foreach name, entry : tests
  sources = []
  foreach file : entry.get('files', [name])
    sources += file + '.cpp'
  endforeach
  program = executable(
    name + '_test',
    sources,
    build_by_default: false,
    dependencies: [doctest_dep, entry.get('libraries', [])],
    override_options: entry.get('options', unoptimised),
    cpp_args: entry.get('flags', []),
    cpp_pch: 'pch' in entry ? ['pch' / entry['pch'] + '.hpp'] : [],
  )
  test(name, program, timeout: 300)
endforeach

subdir('builds')

compile = [cpp.cmd_array(), standard, '-I' + meson.project_source_root() / 'include']

if not is_disabler(eigen_dep)
  compile += '-I' + eigen_dep.get_variable('prefix') / 'include/eigen3'
endif

rejected = {'core': [], 'special': [boost_dep], 'interop': [boost_dep, eigen_dep]}
foreach name, libraries : rejected
  program = executable('accepted_' + name, 'rejected' / name + '.cpp', build_by_default: false, dependencies: [fluxion_dep, libraries], override_options: unoptimised)
  test('rejected_' + name, python, args: [files('rejected/check.py', 'rejected' / name + '.cpp'), compile], depends: program, timeout: 300)
endforeach

# Every C++ snippet of the manual is compiled, run, and held to the output shown for it.
snippets = custom_target(
  input: 'snippets.py',
  output: 'snippets.cpp',
  depfile: 'snippets.d',
  command: [python, '@INPUT0@', meson.project_source_root(), '@OUTPUT@', '@DEPFILE@'],
)
test('manual', executable('manual_test', snippets, build_by_default: false, dependencies: [doctest_dep, boost_dep, eigen_dep, xsimd_dep], override_options: unoptimised, cpp_args: '-w'))
