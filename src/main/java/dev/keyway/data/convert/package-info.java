/** Converts columns between types, and reads numbers and dates from text. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.data.convert;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
