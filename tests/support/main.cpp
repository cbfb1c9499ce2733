#define BOOST_TEST_MODULE nodetwin
#include <boost/test/unit_test.hpp>
