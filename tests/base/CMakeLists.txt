nodetwin_tests(base)
