import('pkgconfig').generate(
  name: 'fluxion',
  description: 'Automatic differentiation for C++',
  install_dir: get_option('datadir') / 'pkgconfig',
)

# The package finds the headers from its own place, so that the installed tree can be moved. Meson leaves a folder
# absolute only if it is outside the prefix.
cmake_dir = get_option('datadir') / 'cmake' / 'fluxion'
to_prefix = get_option('prefix')
if not import('fs').is_absolute(cmake_dir)
  to_prefix = '.'
  foreach level : cmake_dir.split('/')
    to_prefix = to_prefix / '..'
  endforeach
endif

foreach name : ['fluxionConfig.cmake', 'fluxionConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {'VERSION': meson.project_version(), 'CONFIG_TO_INCLUDE': to_prefix / get_option('includedir')},
    install_dir: cmake_dir,
  )
endforeach
