tinytest::test_package("concord")
