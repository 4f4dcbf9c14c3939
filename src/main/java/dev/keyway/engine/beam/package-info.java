/** Translates a graph of stages into Beam's transforms. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.engine.beam;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
