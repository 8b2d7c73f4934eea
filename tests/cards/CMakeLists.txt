python_test(other_cards_test other_cards_test.py)
set_property(TEST other_cards_test APPEND PROPERTY ENVIRONMENT
  OPENCL_LAYERS=$<TARGET_FILE:fault_layer> TEXELDB_CLANG=${TEXELDB_CLANG})
set_tests_properties(other_cards_test PROPERTIES LABELS cards)
