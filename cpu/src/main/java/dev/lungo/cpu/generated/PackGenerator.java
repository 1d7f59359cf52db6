package dev.lungo.cpu.generated;

import dev.lungo.cpu.panel.PanelKernels;
import dev.lungo.cpu.panel.PanelLayout;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Gpr;

/** The kernel behind {@link PanelKernels.Transposer}. Java's twin is as fast only once the model has loaded. */
final class PackGenerator {
    private PackGenerator() {}

    static void generate(Assembler asm, PanelLayout layout, int panelRows) {
        Gpr source = asm.argument();
        Gpr rowBytes = asm.argument();
        Gpr storedUnitBytes = asm.argument();
        Gpr units = asm.argument();
        Gpr unit = asm.argument();
        Gpr row = asm.register();
        Gpr halfInLine = asm.register();
        Gpr wordInLine = asm.register();
        int[] halves = layout.halves();
        int[] words = layout.words();
        asm.repeat(units, () -> {
            asm.mov(row, source);
            asm.mov(halfInLine, 0);
            asm.forRange(wordInLine, 4 * panelRows, 4, () -> {
                for (int i = 0; i < halves.length; i++) {
                    asm.copyScalar(unit.at(halfInLine, layout.halfOffset(i, 0, panelRows)), row.at(halves[i]), 2);
                }
                for (int i = 0; i < words.length; i++) {
                    asm.copyScalar(unit.at(wordInLine, layout.wordOffset(i, 0, panelRows)), row.at(words[i]), 4);
                }
                asm.add(halfInLine, 2);
                asm.add(row, rowBytes);
            });
            asm.add(source, storedUnitBytes);
            asm.add(unit, layout.unitBytes(panelRows));
        });
    }
}
