/** The lookup on unbounded input: reloaded references, and rows that wait in state. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.transforms.stream;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
