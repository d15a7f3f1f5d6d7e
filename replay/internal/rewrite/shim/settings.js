self.__revenant = { at: (object) => object, importer: (load) => load };
