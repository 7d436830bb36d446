// What each exercise must answer, in the order of the lessons.
#pragma once

#include "exercises/catalogue.hpp"

namespace atomlab::exercises {

Answer seats_sold_and_muddled(const Input& parties);
Answer boxes_and_loose_eggs(const Input& farms);
Answer balance_and_postage(const Input& prices);
Answer converted_total(const Input& amounts);
Answer low_and_high_readings(const Input& readings);
Answer fingerprint(const Input& words);
Answer money_in_and_out(const Input& payments);
Answer students_by_band(const Input& marks);
Answer kilograms(const Input& grams);
double rounding_bound(const Input& grams);
Answer lowest_bid_and_bidder(const Input& bids);
Answer record_takings(const Input& sales);
Answer top_two(const Input& scores);
Answer smoothed(const Input& degrees);
Answer total_of_bills(const Input& bills);
Answer loads_of_lorries(const Input& grams);
Answer times_of_each_word(const Input& words);
Answer floods_in_order(const Input& levels);
Answer days_heard(const Input& third_friends);

}  // namespace atomlab::exercises
