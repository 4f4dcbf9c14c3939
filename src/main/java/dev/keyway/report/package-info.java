/** What a run did, and the ways of showing it. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.report;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
