# Programs that are about how they are built.
plain = {'build_by_default': false, 'dependencies': fluxion_dep}

test('no_exceptions', executable('no_exceptions', 'no_exceptions.cpp', cpp_args: ['-fno-exceptions', '-fno-rtti'], override_options: unoptimised, kwargs: plain))

# Unoptimised, so that the files share their inline functions.
other_flags = {'no_simd': '-DFLUXION_NO_SIMD'}
if host_machine.cpu_family() == 'x86_64' and cpp.get_define('__AVX__', args: '-march=native') != ''
  other_flags += {'avx': '-mavx'}
endif
first = static_library('mixed_first', 'mixed_part.cpp', cpp_args: '-DPART=first_part', override_options: unoptimised, kwargs: plain)
main = static_library('mixed_main', 'mixed.cpp', override_options: unoptimised, kwargs: plain)
foreach name, flag : other_flags
  second = static_library('mixed_' + name, 'mixed_part.cpp', cpp_args: ['-DPART=second_part', flag], override_options: unoptimised, kwargs: plain)
  foreach order, parts : {'last': [first, second, main], 'first': [second, first, main]}
    test('mixed_@0@_@1@'.format(name, order), executable('mixed_@0@_@1@'.format(name, order), link_whole: parts, kwargs: plain))
  endforeach
endforeach

steps = meson.project_source_root() / 'bench/compile/nested_steps.cpp'
test('code_size', python, args: [
  files('code_size.py'),
  shared_library('steps_by_driver', steps, override_options: optimised, kwargs: plain),
  shared_library('steps_by_hand', steps, cpp_args: '-DBY_HAND', override_options: optimised, kwargs: plain),
])
