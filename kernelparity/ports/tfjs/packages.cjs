// Finds the user's own TensorFlow.js. Run as a script, it prints what a backend lacks.
'use strict';

const {createRequire} = require('node:module');
const path = require('node:path');

const requireFromUser = createRequire(path.join(process.cwd(), path.sep));

/** The entry file and browser bundle of core and of the backend, in that order. */
function findPackages(backend) {
  const names = ['core', `backend-${backend}`];
  const packageOf = (name) => `@tensorflow/tfjs-${name}`;
  return names.map((name) => {
    try {
      const entry = requireFromUser.resolve(packageOf(name));
      const root = path.dirname(requireFromUser.resolve(`${packageOf(name)}/package.json`));
      return {
        name: packageOf(name),
        version: require(path.join(root, 'package.json')).version,
        entry,
        bundle: path.join(root, 'dist', `tf-${name}.js`),
      };
    } catch (error) {
      if (error.code !== 'MODULE_NOT_FOUND') throw error;
      throw new Error(
          `${packageOf(name)} is not installed in ${process.cwd()} or above it; ` +
          `run: npm install ${names.map(packageOf).join(' ')}`);
    }
  });
}

module.exports = {findPackages};

if (require.main === module) {
  try {
    findPackages(process.argv[2]);
  } catch (error) {
    console.log(error.message);
  }
}
