/** What sources and sinks promise the engine, and the storage and secrets that they share. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.io;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
