chcore_library(utility SOURCES listing.c utility.c)

foreach(name cat echo false free gates help kill lift ls migrate monitor placement poweroff ps sleep top true)
    chcore_program(utility_${name} OUTPUT ${name} SOURCES ${name}.c LIBRARIES utility)
endforeach()
