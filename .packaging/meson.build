import('pkgconfig').generate(
  name: 'fluxion',
  description: 'Automatic differentiation for C++20',
  install_dir: get_option('datadir') / 'pkgconfig',
)

# The package finds the headers from its own place, so that the installed tree can be moved.
cmake_dir = get_option('datadir') / 'cmake' / 'fluxion'
to_prefix = ''
foreach level : cmake_dir.split('/')
  to_prefix += '../'
endforeach

foreach name : ['fluxionConfig.cmake', 'fluxionConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {'VERSION': meson.project_version(), 'CONFIG_TO_INCLUDE': to_prefix + get_option('includedir')},
    install_dir: cmake_dir,
  )
endforeach
