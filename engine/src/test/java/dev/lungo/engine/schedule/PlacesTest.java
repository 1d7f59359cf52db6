package dev.lungo.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.QueueFullException;
import org.junit.jupiter.api.Test;

class PlacesTest {
    @Test
    void oneCallerCannotLockTheOthersOut() {
        Places places = new Places(4, 16);
        assertThatThrownBy(() -> places.take("greedy", 19)).hasMessageContaining("18 at most");
        places.take("greedy", 18);
        assertThatThrownBy(() -> places.take("greedy", 1)).isInstanceOf(QueueFullException.class);
        places.take("ada", 1);
        assertThatThrownBy(() -> places.take("ada", 1)).isInstanceOf(QueueFullException.class);
        places.take("bob", 1);
        assertThatThrownBy(places::requireAny).isInstanceOf(QueueFullException.class);
        places.giveBack("ada");
        places.take("ada", 1);
        assertThat(places.taken()).isEqualTo(20);
    }
}
