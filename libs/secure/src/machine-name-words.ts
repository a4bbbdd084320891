// The word lists for machine names. Never change them, because that would rename every machine.

export const ANIMALS = `
  adder alpaca ant ape auk badger bass bat beagle bear beaver bee beetle bison boar bobcat bream buffalo bull bulldog
  bunny buzzard calf camel canary caribou carp cat catfish cattle cheetah chick chimp cicada clam cobra cod collie
  colt condor coral corgi cougar cow coyote crab crane cricket crow cub cuckoo curlew deer dingo dodo dog dolphin
  donkey dove dragon drake duck eagle eel egret eider eland elk emu ermine falcon fawn ferret finch firefly fish foal
  fox frog gannet gator gazelle gecko gerbil gibbon giraffe gnat gnu goat goose gopher gorilla gosling grebe griffin
  grouse gull guppy haddock hake halibut hamster hare hawk hen heron herring hippo hornet horse hound husky hyena ibex
  ibis iguana impala jackal jaguar jay kestrel kitten kiwi koala koi krill kudu lamb lapwing lark lemming lemur
  leopard limpet linnet lion lizard llama lobster locust loon lynx macaw magpie mako mallard mamba mammoth manatee
  mantis marlin marmot marten meerkat merlin mink minnow mole monkey moose moth mouse mule mullet mussel mustang
  narwhal newt ocelot octopus okapi orca oriole oryx osprey ostrich otter owl ox oyster panda panther parrot peacock
  pelican penguin perch petrel phoenix pigeon piglet pika pike plover pony poodle possum prawn puffin pug puma puppy
  python quail quokka rabbit raccoon ram raven ray rhino robin rook rooster sable salmon sardine scallop seal shark
  sheep shrew shrimp skink skunk sloth snail snake snapper snipe spaniel sparrow spider sponge squid stag starling
  stoat stork swallow swan swift tabby tadpole tapir teal tern terrier tetra thrush tiger toad toucan trout tuna
  turbot turkey turtle unicorn urchin viper vole vulture wallaby walrus warbler wasp weasel whale whippet wolf wombat
  wren yak zebra
`;

export const THINGS = `
  acorn anchor anvil apple apron arch arrow atlas attic axle badge bagel ball banjo barn barrel basket beacon bead
  bell belt bench berry bike blanket boat bolt book boot bottle bowl box brick bridge brook broom brush bucket bugle
  button cabin cable cactus cake camera candle canoe canyon cape card carpet cart castle cave cedar cello chain chair
  chalk cherry chest cliff clock cloud clover coat cocoa coin comb comet compass cone cookie cork cotton crate crayon
  creek crown cube cup daisy delta desk dial dome door drum dune easel elm ember fan feather fence fern ferry fiddle
  field fig flag flask flute forest fork garden gate gear gem glass globe glove gong grape grove guitar hammer harp
  hat hazel helmet hill hinge honey hook hoop horn hut igloo ink island ivy jacket jar jewel jug kayak kettle key kite
  knot ladder ladle lake lamp lantern leaf lemon lens lever lily lime lock lodge loom lotus magnet mango map maple
  marble mask meadow melon mill mint mirror mitten moon moss mug nail needle nest net oak oar ocean olive onion opal
  orbit oven paddle paper peach pearl pebble pencil pepper piano pillow pine planet plate plum pocket pond poppy pot
  prism pulley puzzle quartz quill quilt radio raft rain rake reef ribbon ridge ring river rock rocket roof rope rose
  ruby rug saddle sail sand scarf seed shed shelf shell ship shovel silk slate sled snow sock sofa spade spark spoon
  stamp star stone stool stove straw sun table teapot tent thimble tile torch towel tower train tree trumpet tulip
  tunnel valley vase vine violin waffle wagon walnut wand wave wheel whistle willow wool yarn zipper
`;
