package dev.lungo.runtime.collectives.wire;

import java.lang.foreign.SymbolLookup;

/**
 * The constants that differ between the two families of MPI, as their mpi.h has them. Open MPI's handles are addresses
 * and MPICH's ints; either is passed in a register, so a long serves for both.
 *
 * @param sourceOffset of MPI_SOURCE in an MPI_Status
 */
record MpiAbi(String name, long world, long bytes, long errorsReturn, int anySource, long sourceOffset) {
    static MpiAbi of(SymbolLookup library) {
        if (library.find("ompi_mpi_comm_world").isEmpty()) {
            return new MpiAbi("MPICH", 0x44000000, 0x4c00010d, 0x54000001, -2, 8);
        }
        return new MpiAbi(
                "Open MPI",
                library.findOrThrow("ompi_mpi_comm_world").address(),
                library.findOrThrow("ompi_mpi_byte").address(),
                library.findOrThrow("ompi_mpi_errors_return").address(),
                -1,
                0);
    }
}
