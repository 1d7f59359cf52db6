package dev.lungo.runtime.executor.internal;

import dev.lungo.runtime.executor.ExecutorOptions.Queue;
import java.util.Arrays;
import java.util.NoSuchElementException;

/**
 * The nodes that one thread could run next, and their total cost. It belongs to that thread and takes no lock.
 *
 * <p>Every kind is one array. FIFO and LIFO keep it oldest first; the priority kinds keep it sorted, best last.
 */
public final class ReadyQueue {
    private final Queue kind;
    private final long[] priorities;
    private final long[] costs;
    private int[] nodes;
    private int head;
    private int tail;
    private long cost;

    /** Both arrays are indexed by node. */
    public ReadyQueue(Queue kind, long[] priorities, long[] costs) {
        this.kind = kind;
        this.priorities = priorities;
        this.costs = costs;
        nodes = new int[Math.clamp(costs.length, 1, 512)];
    }

    public ReadyQueue emptyOfSameKind() {
        return new ReadyQueue(kind, priorities, costs);
    }

    public int size() {
        return tail - head;
    }

    public boolean isEmpty() {
        return head == tail;
    }

    public long cost() {
        return cost;
    }

    public void push(int node) {
        if (tail == nodes.length) {
            makeRoom();
        }
        int place = tail;
        if (kind == Queue.PRIORITY || kind == Queue.CRITICAL_PATH) {
            place = sortedPlace(node);
            System.arraycopy(nodes, place, nodes, place + 1, tail - place);
        }
        nodes[place] = node;
        tail++;
        cost += costs[node];
    }

    public int pop() {
        if (isEmpty()) {
            throw new NoSuchElementException("The ready queue is empty.");
        }
        int node = kind == Queue.FIFO ? nodes[head++] : nodes[--tail];
        cost -= costs[node];
        return node;
    }

    /** Moves about half, those that this queue would pop last, to another queue of the same kind. */
    public void popHalfInto(ReadyQueue other) {
        int count = Math.min(size(), kind == Queue.LIFO ? size() / 2 + 1 : (size() + 1) / 2);
        int from = kind == Queue.FIFO ? tail - count : head;
        for (int i = from; i < from + count; i++) {
            cost -= costs[nodes[i]];
            other.push(nodes[i]);
        }
        if (kind == Queue.FIFO) {
            tail -= count;
        } else {
            head += count;
        }
    }

    private int sortedPlace(int node) {
        int low = head;
        int high = tail;
        while (low < high) {
            int middle = (low + high) >>> 1;
            int other = nodes[middle];
            boolean beats = priorities[node] != priorities[other] ? priorities[node] > priorities[other] : node < other;
            if (beats) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private void makeRoom() {
        int size = size();
        // A run holds each node at most once, so a queue as long as the graph never needs to grow.
        if (head == 0 || (size > nodes.length / 2 && nodes.length < costs.length)) {
            nodes = Arrays.copyOfRange(nodes, head, head + 2 * nodes.length);
        } else {
            System.arraycopy(nodes, head, nodes, 0, size);
        }
        head = 0;
        tail = size;
    }
}
