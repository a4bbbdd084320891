// Prints the Debian packages of the programs that this machine lacks, for .ci/run to install.
import { findProgram, PROGRAMS } from './catalogue.ts';

const missing = Object.entries(PROGRAMS).flatMap(([name, { debian }]) => (debian && !findProgram(name) ? debian : []));
console.log([...new Set(missing)].join(' '));
