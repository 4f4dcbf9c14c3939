/** Orders rows in memory, by normalised keys. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.match.sort;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
