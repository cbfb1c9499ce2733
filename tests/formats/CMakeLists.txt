nodetwin_tests(formats)
