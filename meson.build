project(
  'fluxion',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['buildtype=plain', 'optimization=2', 'warning_level=3'],
)

# With Xbyak's headers on the include path, batches and programs make machine code.
xbyak_dep = dependency('xbyak', include_type: 'system', required: false)
fluxion_dep = declare_dependency(include_directories: 'include', dependencies: xbyak_dep)
meson.override_dependency('fluxion', fluxion_dep)

if meson.is_subproject()
  subdir_done()
endif

install_subdir('include/fluxion', install_dir: get_option('includedir'))
subdir('.packaging')

# Meson builds every test before it installs. So tests are opt-in, and nothing else below is built by default.
cpp = meson.get_compiler('cpp')
python = find_program('python3')
assert(cpp.version().version_compare(cpp.get_id() == 'gcc' ? '>=16' : '>=22'), 'fluxion is built with GCC 16, Clang 22 or later')

# The option cpp_std of meson 1.0 stops at C++20. Boost 1.74's mpfr.hpp does not compile with GNU extensions.
standard = '-std=c++23'
add_project_arguments(standard, language: 'cpp')

# A target whose library is missing is left out.
boost_dep = dependency('boost', version: '>=1.74', include_type: 'system', required: get_option('boost'), disabler: true)
eigen_dep = dependency('eigen3', version: '>=3.4', include_type: 'system', required: get_option('eigen'), disabler: true)
xsimd_dep = dependency('xsimd', version: '>=8', include_type: 'system', required: get_option('xsimd'), disabler: true)
ceres_dep = [
  cpp.find_library('ceres', required: get_option('solvers'), disabler: true),
  cpp.find_library('glog', required: get_option('solvers'), disabler: true),
  eigen_dep,
]
ipopt_dep = dependency('ipopt', include_type: 'system', required: get_option('solvers'), disabler: true)
# Debian's ipopt.pc would put the libraries of an older GCC first.
ipopt_dep = [ipopt_dep.partial_dependency(compile_args: true, includes: true), cpp.find_library('ipopt', required: false, disabler: true)]
mpfr_dep = dependency('mpfr', required: get_option('mpfr'), disabler: true)

# dependency('openmp') of meson 1.0 rejects an OpenMP that is newer than any it knows.
openmp_dep = declare_dependency(compile_args: '-fopenmp', link_args: '-fopenmp')
if not cpp.has_header('omp.h', args: '-fopenmp', required: get_option('xsimd'))
  openmp_dep = disabler()
endif

add_project_arguments(cpp.get_supported_arguments('-Wconversion', '-Wshadow'), language: 'cpp')
if cpp.get_id() == 'clang'
  add_project_arguments('-Wno-c2y-extensions', '-Wno-#warnings', language: 'cpp')  # doctest uses __COUNTER__ and <ciso646>.
endif

subdir('examples')
if get_option('tests').enabled()
  subdir('test')
endif
subdir('bench')
