/** Finds the rows of a reference whose text is most like a given row's, and says how surely. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.match.fuzzy;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
