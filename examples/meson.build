# Each example checks its own result, and so is also a test.
examples = {
  'before_and_after': [],
  'curve_fit': [],
  'gradient': [],
  'hundred_digits': [boost_dep],
  'newton': [],
  'own_rule': [],
}

programs = []
foreach name, libraries : examples
  program = executable(name, name + '.cpp', dependencies: [fluxion_dep, libraries])
  test(name, program, suite: 'examples')
  if not is_disabler(program)
    programs += program
  endif
endforeach
alias_target('examples', programs)
