chcore_library(utility SOURCES filter.c listing.c utility.c)

foreach(name cat echo false free gates grep head help kill lift ls migrate monitor placement
        poweroff ps sleep top true wc)
    chcore_program(utility_${name} OUTPUT ${name} SOURCES ${name}.c LIBRARIES utility)
endforeach()
