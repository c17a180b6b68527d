# Finds the ipupyc program, which knows all else. The hints are for this folder's three homes:
# an environment's share/, its site-packages, and a checkout.
find_program(IPUPYC_EXECUTABLE ipupyc
  HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin"
        "${CMAKE_CURRENT_LIST_DIR}/../../../../../bin"
  PATHS "${CMAKE_CURRENT_LIST_DIR}/../../.venv/bin"
  DOC "The ipupyc program")
