package dev.lungo.runtime.executor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CpuCountTest {
    @TempDir
    Path root;

    private void write(String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text + "\n");
    }

    @Test
    void withoutLinuxsFilesTheJvmsCountStands() {
        assertThat(CpuCount.of(root, 12)).isEqualTo(12);
        assertThat(WorkerPool.defaultThreads())
                .isBetween(1, Runtime.getRuntime().availableProcessors());
    }

    @ParameterizedTest
    @CsvSource({
        "0-7,4",
        "0-3,4",
        "'0,4',1",
        "'0-1,4,6',3",
        "5,1",
        "0-9,6",
        "x,64",
        "7-0,64",
        "0-999999999999,64",
        "'',64"
    })
    void allowedSiblingsCountAsOneCore(String allowed, int expected) throws IOException {
        write(
                "proc/self/status",
                "Name:\tjava\nCpus_allowed:\tff\nCpus_allowed_list:\t" + allowed + "\nMems_allowed_list:\t0");
        for (int cpu = 0; cpu < 8; cpu++) {
            write(
                    "sys/devices/system/cpu/cpu" + cpu + "/topology/thread_siblings_list",
                    (cpu % 4) + "," + (cpu % 4 + 4));
        }
        assertThat(CpuCount.of(root, 64)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "250000 100000,2",
        "300000 100000,3",
        "50000 100000,1",
        "max 100000,16",
        "9900000 100000,16",
        "1 0,16",
        "junk,16"
    })
    void version2QuotaIsRoundedDown(String max, int expected) throws IOException {
        write("proc/self/cgroup", "0::/");
        write("sys/fs/cgroup/cpu.max", max);
        assertThat(CpuCount.of(root, 16)).isEqualTo(expected);
    }

    @Test
    void tightestAncestorBinds() throws IOException {
        write("proc/self/cgroup", "0::/pods/pod:1/container");
        write("sys/fs/cgroup/pods/cpu.max", "800000 100000");
        write("sys/fs/cgroup/pods/pod:1/cpu.max", "390000 100000");
        write("sys/fs/cgroup/pods/pod:1/container/cpu.max", "max 100000");
        write("sys/fs/cgroup/pods/other/cpu.max", "100000 100000");
        assertThat(CpuCount.of(root, 16)).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({
        "'cpu,cpuacct/docker/abc',250000,2",
        "'cpu,cpuacct',250000,2",
        "cpu,150000,1",
        "cpu,-1,16",
        "cpuset,100000,16"
    })
    void version1QuotaIsFoundWhereverTheGroupIsMounted(String folder, String quota, int expected) throws IOException {
        write("proc/self/cgroup", "5:cpuset:/docker/abc\n4:cpu,cpuacct:/docker/abc\n0::/");
        write("sys/fs/cgroup/" + folder + "/cpu.cfs_quota_us", quota);
        write("sys/fs/cgroup/" + folder + "/cpu.cfs_period_us", "100000");
        assertThat(CpuCount.of(root, 16)).isEqualTo(expected);
    }
}
