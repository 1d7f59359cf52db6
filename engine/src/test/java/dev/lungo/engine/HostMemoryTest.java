package dev.lungo.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostMemoryTest {
    @TempDir
    Path root;

    private void write(String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), text);
    }

    @Test
    void theTightestLimitCountsAndCachedFilesDoNot() throws IOException {
        assertThat(HostMemory.availableBytes(root)).isEmpty();
        write("proc/meminfo", "MemTotal:  900 kB\nMemFree:  1 kB\nMemAvailable:     100 kB\n");
        assertThat(HostMemory.availableBytes(root)).hasValue(102_400);

        write("proc/self/cgroup", "0::/pod/app\n");
        write("sys/fs/cgroup/pod/app/memory.max", "max\n");
        write("sys/fs/cgroup/pod/memory.max", "50000\n");
        write("sys/fs/cgroup/pod/memory.current", "30000\n");
        write("sys/fs/cgroup/pod/memory.stat", "anon 9\ninactive_file 4000\nactive_file 1000\n");
        assertThat(HostMemory.availableBytes(root)).hasValue(25_000);
    }

    @Test
    void aVersionOneContainerSeesItsOwnGroupAtTheTop() throws IOException {
        write("proc/meminfo", "MemAvailable: 100 kB\n");
        write("proc/self/cgroup", "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n");
        write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n");
        write("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
        write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n");
        assertThat(HostMemory.availableBytes(root)).hasValue(6500);
    }
}
